// The kernels of workloads/barriers.hpp on PoCL, an OpenCL for CPUs. A call that fails throws.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace bench::peer {

/// A kernel with its own copy of the inputs. Its OpenCL objects last until the process ends.
struct PoclKernel {
    /// Launches the kernel and waits for it.
    std::function<void()> run;
    std::function<std::vector<float>()> download;
};

/// Call this before the others. It throws Skipped if the machine or the build lacks PoCL.
void open_pocl(unsigned threads);

PoclKernel pocl_matmul(std::span<float> a, std::span<float> b, std::size_t n);
PoclKernel pocl_reduce(std::span<float> in);

} // namespace bench::peer
