// CUB's sorts, selection and histogram. Each waits, and keeps its temporary memory for the next
// call.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench::peer {

/// Each result ends in the first of its two ranges. `values` may be null.
void radix_sort(std::uint32_t* keys, std::uint32_t* spare_keys, std::uint32_t* values,
                std::uint32_t* spare_values, std::size_t count);
void radix_sort(std::uint64_t* keys, std::uint64_t* spare_keys, std::size_t count);
/// By a comparator, from the greatest down.
void merge_sort(float* keys, std::size_t count);
void copy_positive(const float* in, float* out, std::uint64_t* kept, std::size_t count);

inline constexpr int histogram_bins = 256;
/// From -1 up to 1, and one bin for each byte.
void histogram(const float* in, unsigned* counts, std::size_t count);
void histogram(const std::uint8_t* in, unsigned* counts, std::size_t count);

} // namespace bench::peer
