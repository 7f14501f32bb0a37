#include "src/kernels.hpp"

#include <accel/accel.hpp>

accel::Result<> blur(const accel::Device& device, accel::Buffer<int>& out) {
    return accel::run<step>(device, accel::Threads{1}, out);
}
