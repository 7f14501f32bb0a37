#pragma once

#include <accel/kernel.hpp>

inline void call_through_pointer(int (*const* function)(), int* out) { *out = (*function)(); }
ACCEL_KERNEL(call_through_pointer);

inline void call_under_large_frame(int (*const* function)(volatile int*), int* out) {
    volatile int frame[5000];
    *out = (*function)(frame);
}
ACCEL_KERNEL(call_under_large_frame);

inline void only_large_frame(int* out, int position) {
    volatile int frame[1000];
    frame[position] = 1;
    *out = frame[999 - position];
}
ACCEL_KERNEL(only_large_frame);
