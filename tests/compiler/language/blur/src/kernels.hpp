// Its twin in the other folder has a kernel of the same name on the same line.
#pragma once

#include <accel/kernel.hpp>

namespace {
void step(accel::Span<int> out) { out[0] = 1; }
ACCEL_KERNEL(step);
} // namespace
