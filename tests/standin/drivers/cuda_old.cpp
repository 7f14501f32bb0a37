// A CUDA 12.0 driver without any of the entry points that accel treats as optional.
#include "../machine/machine.hpp"

const accel::standin::Personality accel::standin::personality{
    .vendor = Backend::cuda, .version = 12'000, .newest_image = 80};
