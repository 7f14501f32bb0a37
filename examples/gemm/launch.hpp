// Chooses a tiling for the device, and launches it.
#pragma once

#include "gemm.hpp"

#include <accel/accel.hpp>

namespace gemm {

inline accel::Result<> enqueue(const accel::Stream& stream, const accel::View<const Half>& a,
                               const accel::View<const Half>& b, const accel::View<Half>& c,
                               unsigned m, unsigned n, unsigned k) {
    const accel::Device device = stream.device();
    const accel::DeviceInfo& info = device.info();
    const auto launch = [&]<class T>(T /*tiling*/) {
        const accel::Grid grid{(m + T::rows - 1) / T::rows, (n + T::columns - 1) / T::columns};
        const accel::Shape shape{grid, accel::Block{T::waves * info.wave_size}, T::shared_bytes};
        return accel::launch<multiply<T>>(stream, shape, a, b, c, m, n, k);
    };
    const bool is_large = info.capabilities.matrix_cores && info.wave_size == 32 &&
                          info.limits.shared_memory_per_block >= Large::shared_bytes;
    return is_large ? launch(Large{}) : launch(Small{});
}

} // namespace gemm
