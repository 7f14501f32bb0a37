// Counts are 32-bit, for which CUB is fastest.
#include "runtime.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_transform.cuh>

#include <algorithm>

namespace bench::peer {
namespace {

void* storage = nullptr;
std::size_t storage_bytes = 0;

} // namespace

void prepare_cub(std::size_t count) {
    const float* in = nullptr;
    float* out = nullptr;
    std::size_t for_reduce = 0;
    std::size_t for_scan = 0;
    check(cub::DeviceReduce::Sum(nullptr, for_reduce, in, out, static_cast<int>(count)));
    check(cub::DeviceScan::InclusiveSum(nullptr, for_scan, in, out, static_cast<int>(count)));
    storage_bytes = std::max(for_reduce, for_scan);
    check(cudaMalloc(&storage, storage_bytes));
}

void transform(Arrays x) {
    check(cub::DeviceTransform::Transform(cuda::std::make_tuple(x.a, x.b), x.c,
                                          static_cast<int>(x.count), cuda::std::plus<float>{},
                                          stream()));
    wait();
}

void reduce(Arrays x) {
    check(cub::DeviceReduce::Sum(storage, storage_bytes, x.a, x.c, static_cast<int>(x.count),
                                 stream()));
    wait();
}

void scan(Arrays x) {
    check(cub::DeviceScan::InclusiveSum(storage, storage_bytes, x.a, x.c, static_cast<int>(x.count),
                                        stream()));
    wait();
}

} // namespace bench::peer
