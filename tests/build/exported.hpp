// A kernel that lives in a shared library with no host code, and is launched from outside it.
#pragma once

#include <accel/kernel.hpp>

inline void store(accel::Span<int> out, int value) { out[accel::index()] = value; }
ACCEL_KERNEL(store);
