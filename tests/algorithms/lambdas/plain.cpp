#include "shared.hpp"

int limit_on_host(int bonus, int i) { return make_limiter(bonus)(i); }

int triple(int value) { return 3 * value; }

int sum_from_plain_source(const accel::Device& device) { return sum_of_squares(device, 4); }
