// Two kernels that spend their time between barriers. peer/pocl.cpp has the same in OpenCL C. Like
// those of textbook.hpp, they are not to be tuned.
#pragma once

#include <accel/kernel.hpp>

namespace bench::barriers {

using accel::Span;

inline void matmul(Span<const float> a, Span<const float> b, Span<float> c, std::size_t n) {
    const auto ta = accel::shared<float, 256>();
    const auto tb = accel::shared<float, 256>();
    const std::size_t x = accel::thread_index().x, y = accel::thread_index().y;
    const std::size_t column = accel::block_index().x * 16ul + x,
                      row = accel::block_index().y * 16ul + y;
    float sum = 0;
    for (std::size_t t = 0; t < n; t += 16) {
        ta[y * 16 + x] = a[row * n + t + x];
        tb[y * 16 + x] = b[(t + y) * n + column];
        accel::barrier();
        for (std::size_t k = 0; k < 16; ++k) {
            sum += ta[y * 16 + k] * tb[k * 16 + x];
        }
        accel::barrier();
    }
    c[row * n + column] = sum;
}

inline void reduce(Span<const float> in, Span<float> out) {
    const auto part = accel::shared<float, 256>();
    const std::size_t t = accel::thread_index().x;
    part[t] = in[accel::index()];
    accel::barrier();
    for (std::size_t step = 128; step > 0; step /= 2) {
        if (t < step) {
            part[t] += part[t + step];
        }
        accel::barrier();
    }
    if (t == 0) {
        out[accel::block_index().x] = part[0];
    }
}

} // namespace bench::barriers
