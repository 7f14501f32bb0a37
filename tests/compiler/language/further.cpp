#include "elsewhere.hpp"

#include <accel/kernel.hpp>

const int elsewhere::primes[4] = {2, 3, 5, 7};

int elsewhere::prime(int which) { return accel::Span<const int>(primes)[which]; }
