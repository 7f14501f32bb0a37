// Every form of new and delete, on the heap.
#include "heap.hpp"
#include "runtime.hpp"

#include <accel/detail/fault.hpp>

#include <new>

using accel::detail::heap_alignment;
using accel::detail::heap_allocate;
using accel::detail::heap_free;
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

namespace {

void* allocate_or_panic(size_t bytes, size_t alignment) {
    using namespace accel::detail;
    void* const address = heap_allocate(bytes, alignment);
    if (address == nullptr) [[unlikely]] {
        const Heap* const heap = target::launch().context->heap;
        fail_with(Fault::heap_exhausted, nowhere, bytes, heap != nullptr ? heap->capacity : 0);
    }
    return address;
}

} // namespace

#if ACCEL_DETAIL_GPU
const nothrow_t std::nothrow{};
#endif

void* operator new(size_t bytes) { return allocate_or_panic(bytes, heap_alignment); }
void* operator new(size_t bytes, align_val_t alignment) {
    return allocate_or_panic(bytes, static_cast<size_t>(alignment));
}
void* operator new(size_t bytes, const nothrow_t&) noexcept {
    return heap_allocate(bytes, heap_alignment);
}
void* operator new(size_t bytes, align_val_t alignment, const nothrow_t&) noexcept {
    return heap_allocate(bytes, static_cast<size_t>(alignment));
}

void operator delete(void* address) noexcept { heap_free(address); }
void operator delete(void* address, size_t) noexcept { heap_free(address); }
void operator delete(void* address, align_val_t) noexcept { heap_free(address); }
void operator delete(void* address, size_t, align_val_t) noexcept { heap_free(address); }
void operator delete(void* address, const nothrow_t&) noexcept { heap_free(address); }
void operator delete(void* address, align_val_t, const nothrow_t&) noexcept { heap_free(address); }

void* operator new[](size_t bytes) { return allocate_or_panic(bytes, heap_alignment); }
void* operator new[](size_t bytes, align_val_t alignment) {
    return allocate_or_panic(bytes, static_cast<size_t>(alignment));
}
void* operator new[](size_t bytes, const nothrow_t&) noexcept {
    return heap_allocate(bytes, heap_alignment);
}
void* operator new[](size_t bytes, align_val_t alignment, const nothrow_t&) noexcept {
    return heap_allocate(bytes, static_cast<size_t>(alignment));
}

void operator delete[](void* address) noexcept { heap_free(address); }
void operator delete[](void* address, size_t) noexcept { heap_free(address); }
void operator delete[](void* address, align_val_t) noexcept { heap_free(address); }
void operator delete[](void* address, size_t, align_val_t) noexcept { heap_free(address); }
void operator delete[](void* address, const nothrow_t&) noexcept { heap_free(address); }
void operator delete[](void* address, align_val_t, const nothrow_t&) noexcept {
    heap_free(address);
}
