// Release 5.2: the old properties struct only, no stack limit, and no capture of launches.
#include "../machine/machine.hpp"

const accel::standin::Personality accel::standin::personality{
    .vendor = Backend::hip, .version = 50'221'153, .newest_image = 5, .captures_launches = false};
