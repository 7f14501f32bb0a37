// What bench.py launches. All but bias_gelu are those of accel-bench.
#pragma once

#include "../hardware_kernels.hpp"
#include "../plain_kernels.hpp"

namespace bench {

inline void bias_gelu(accel::Span<const accel::BFloat16> in,
                      accel::Span<const accel::BFloat16> bias, accel::Span<accel::BFloat16> out) {
    const RowPart row(in, out, bias.size());
    accel::Vector<accel::BFloat16, 8> held[row_turns] = {};
    row.for_each([&](unsigned turn, unsigned at) { held[turn] = row.in[at]; });
    row.for_each([&](unsigned turn, unsigned at) {
        Eight values = accel::vector_cast<float>(held[turn]) +
                       accel::vector_cast<float>(accel::as_vectors<8>(bias)[at]);
        for (float& x : values) {
            x = 0.5F * x * (1 + std::erf(x * 0.70710678F));
        }
        row.out[at] = accel::vector_cast<accel::BFloat16>(values);
    });
}
ACCEL_KERNEL_BOUNDED(row_threads, bias_gelu);

} // namespace bench
