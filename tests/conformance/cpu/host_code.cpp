#include <accel/kernel.hpp>

void mirror_in_block(accel::Span<int> out) {
    const auto indices = accel::shared<int, 4>();
    indices[accel::thread_rank()] = static_cast<int>(accel::index());
    accel::barrier();
    out[accel::index()] = indices[3 - accel::thread_rank()];
}

void require_even(int number) { ACCEL_ASSERT(number % 2 == 0, "{} is odd", number); }
