// What textures, 16-bit floats and matrix cores are measured against. Each only enqueues its work,
// on `stream`, which is a cudaStream_t.
#pragma once

#include <cstddef>
#include <functional>

namespace bench::peer {

/// The result rotates a copy of the square image into `out`, with a linear filter.
std::function<void()> rotation(void* stream, const float* image, float* out, int side, float cosine,
                               float sine);
void copy_bytes(void* stream, const void* from, void* to, std::size_t bytes);
/// C = A * B for square row-major matrices of halves. It is empty if cuBLAS cannot be loaded.
std::function<void()> half_product(void* stream, const void* a, const void* b, void* c, int side);

} // namespace bench::peer
