// The malloc family, on the heap.
#include "heap.hpp"
#include "runtime.hpp"

#include <cerrno>

using accel::detail::heap_alignment;
using accel::detail::heap_allocate;
using accel::detail::heap_free;

extern "C" {

ACCEL_DETAIL_GPU_INLINE void* malloc(std::size_t bytes) noexcept {
    return heap_allocate(bytes, heap_alignment);
}

ACCEL_DETAIL_GPU_INLINE void free(void* address) noexcept { heap_free(address); }

void* calloc(std::size_t count, std::size_t size) noexcept {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        return nullptr;
    }
    void* const address = heap_allocate(bytes, heap_alignment);
    return address != nullptr ? __builtin_memset(address, 0, bytes) : nullptr;
}

void* realloc(void* old, std::size_t bytes) noexcept {
    if (old == nullptr) {
        return heap_allocate(bytes, heap_alignment);
    }
    if (bytes == 0) {
        heap_free(old);
        return nullptr;
    }
    const std::size_t old_bytes = accel::detail::heap_size_of(old);
    void* const address = heap_allocate(bytes, heap_alignment);
    if (address == nullptr) {
        return bytes <= old_bytes ? old : nullptr;
    }
    __builtin_memcpy(address, old, bytes < old_bytes ? bytes : old_bytes);
    heap_free(old);
    return address;
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
    return std::has_single_bit(alignment) ? heap_allocate(bytes, alignment) : nullptr;
}

int posix_memalign(void** result, std::size_t alignment, std::size_t bytes) noexcept {
    if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) {
        return EINVAL;
    }
    void* const address = heap_allocate(bytes, alignment);
    if (address == nullptr) {
        return ENOMEM;
    }
    *result = address;
    return 0;
}

} // extern "C"
