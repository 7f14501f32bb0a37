#pragma once

#include "first.hpp"

inline void greet(int number) { accel::println("hello {}", number); }
ACCEL_KERNEL(greet);
