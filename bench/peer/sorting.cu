// Counts are 32-bit, for which CUB is fastest.
#include "pool.cuh"
#include "sorting.hpp"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

namespace bench::peer {
namespace {

/// `call(memory, bytes)` is a call of CUB's, which first says how much memory it needs.
template <class Call>
void run_with_memory(const Call& call) {
    static Pool pool;
    std::size_t bytes = 0;
    check(call(nullptr, bytes));
    char* const memory = pool.allocate(static_cast<std::ptrdiff_t>(bytes));
    check(call(memory, bytes));
    pool.deallocate(memory, bytes);
    wait();
}

template <class Key>
void sort_keys(Key* keys, Key* spare_keys, std::size_t count) {
    cub::DoubleBuffer<Key> both(keys, spare_keys);
    run_with_memory([&](void* memory, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(memory, bytes, both, static_cast<int>(count), 0,
                                              8 * sizeof(Key), stream());
    });
}

template <class T, class Bound>
void count_in_bins(const T* in, unsigned* counts, Bound lower, Bound upper, std::size_t count) {
    run_with_memory([&](void* memory, std::size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(memory, bytes, in, counts, histogram_bins + 1,
                                                   lower, upper, static_cast<int>(count), stream());
    });
}

struct Greater {
    __device__ bool operator()(float a, float b) const { return a > b; }
};

struct IsPositive {
    __device__ bool operator()(float value) const { return value > 0; }
};

} // namespace

void radix_sort(std::uint32_t* keys, std::uint32_t* spare_keys, std::uint32_t* values,
                std::uint32_t* spare_values, std::size_t count) {
    if (values == nullptr) {
        return sort_keys(keys, spare_keys, count);
    }
    cub::DoubleBuffer<std::uint32_t> both_keys(keys, spare_keys);
    cub::DoubleBuffer<std::uint32_t> both_values(values, spare_values);
    run_with_memory([&](void* memory, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(memory, bytes, both_keys, both_values,
                                               static_cast<int>(count), 0, 32, stream());
    });
}

void radix_sort(std::uint64_t* keys, std::uint64_t* spare_keys, std::size_t count) {
    sort_keys(keys, spare_keys, count);
}

void merge_sort(float* keys, std::size_t count) {
    run_with_memory([&](void* memory, std::size_t& bytes) {
        return cub::DeviceMergeSort::SortKeys(memory, bytes, keys, static_cast<int>(count),
                                              Greater{}, stream());
    });
}

void copy_positive(const float* in, float* out, std::uint64_t* kept, std::size_t count) {
    run_with_memory([&](void* memory, std::size_t& bytes) {
        return cub::DeviceSelect::If(memory, bytes, in, out, kept, static_cast<int>(count),
                                     IsPositive{}, stream());
    });
}

void histogram(const float* in, unsigned* counts, std::size_t count) {
    count_in_bins(in, counts, -1.0F, 1.0F, count);
}

void histogram(const std::uint8_t* in, unsigned* counts, std::size_t count) {
    count_in_bins(in, counts, 0, histogram_bins, count);
}

} // namespace bench::peer
