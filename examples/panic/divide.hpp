#pragma once

#include <accel/kernel.hpp>

inline void divide(int dividend, accel::Span<const int> divisors, accel::Span<int> quotients) {
    const auto i = accel::index();
    if (divisors[i] == 0) {
        accel::panic("cannot divide {} by zero", dividend);
    }
    ACCEL_ASSERT_EQ(dividend % divisors[i], 0);
    quotients[i] = dividend / divisors[i];
}
ACCEL_KERNEL(divide);
