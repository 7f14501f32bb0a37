// Launches ported_kernels.hpp.
#include "gpu.hpp"

#include <accel/global.hpp>

#include "../ported_kernels.hpp"

#include "../peer/workload_launches.cuh"

namespace bench {
namespace {

struct Accel {
    template <auto Kernel, class... Arguments>
    static void launch(dim3 grid, dim3 block, Arguments... arguments) {
        const accel::Shape shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}};
        accel::launch<Kernel>(stream(), shape, arguments...).value();
    }

    template <auto& Variable, class T>
    static void set(const T& value) {
        accel::copy(std::span(&value, 1), accel::global<Variable>(gpu()).value()).value();
    }
};

} // namespace

peer::Workloads peer::ported_kernels() { return launches_through<Accel>(); }

} // namespace bench
