// An AMD kernel that requires its block size, as module_test.cpp's PTX does.
__attribute__((reqd_work_group_size(96, 1, 1))) kernel void number_lanes(global int* out) {
    const int lane = __builtin_amdgcn_workitem_id_x();
    out[__builtin_amdgcn_workgroup_id_x() * 96 + lane] = lane + 1;
}
