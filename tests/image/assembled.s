// Kernels as people write them in AMD's assembly language. The metadata names no target.
.macro kernel name
.text
.globl \name
.p2align 8
.type \name,@function
\name:
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel \name
    .amdhsa_next_free_vgpr 1
    .amdhsa_next_free_sgpr 1
    .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
.endm

kernel tiled
kernel free

.amdgpu_metadata
amdhsa.version: [1, 0]
amdhsa.kernels:
  - {.name: tiled, .symbol: tiled.kd, .reqd_workgroup_size: [32, 3, 1],
     .kernarg_segment_size: 0, .kernarg_segment_align: 4, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 32, .sgpr_count: 1, .vgpr_count: 1,
     .max_flat_workgroup_size: 96}
  - {.name: free, .symbol: free.kd, .reqd_workgroup_size: [0, 0, 0],
     .kernarg_segment_size: 0, .kernarg_segment_align: 4, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 32, .sgpr_count: 1, .vgpr_count: 1,
     .max_flat_workgroup_size: 256}
.end_amdgpu_metadata
