// Release 6.3, and what it adds to 5.2.
#include "hip.hpp"

using namespace accel::standin;

const Personality accel::standin::personality{
    .vendor = Backend::hip, .version = 60'342'134, .newest_image = 6};

// Under names of their own, since only some releases' headers declare them.
extern "C" Status new_properties(void* properties,
                                 int device) __asm__("hipGetDevicePropertiesR0600");
extern "C" Status set_limit(hipLimit_t limit, size_t value) __asm__("hipDeviceSetLimit");

Status new_properties(void* properties, int device) {
    STANDIN_CALL(fill_properties(machine.hardware(device), properties, 1472, 1160));
}

Status set_limit(hipLimit_t limit, size_t value) {
    STANDIN_CALL(demand(static_cast<int>(limit) == 0, "only the stack's limit is modelled");
                 machine.set_stack_size(value));
}

Status hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
    STANDIN_CALL(demand(static_cast<int>(limit) == 0, "only the stack's limit is modelled");
                 *value = machine.stack_size());
}

extern "C" Status launch_together(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                  unsigned grid_z, unsigned block_x, unsigned block_y,
                                  unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                  void** parameters) __asm__("hipModuleLaunchCooperativeKernel");

Status launch_together(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                       unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                       hipStream_t stream, void** parameters) {
    const Dispatch dispatch{
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, true};
    STANDIN_CALL(machine.launch(stream, function, dispatch, parameters, nullptr));
}
