// Replaces operator new to count its calls. The array and nothrow forms call these.
#include "measure.hpp"

#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t calls = 0;

void* counted(void* memory) {
    ++calls;
    return memory != nullptr ? memory : throw std::bad_alloc();
}

} // namespace

std::size_t bench::host_allocations() { return calls; }

void* operator new(std::size_t size) { return counted(std::malloc(size)); }

void* operator new(std::size_t size, std::align_val_t alignment) {
    const auto step = static_cast<std::size_t>(alignment);
    return counted(std::aligned_alloc(step, (size + step - 1) / step * step));
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
