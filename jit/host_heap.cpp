// Linked into each library of compiled kernels, in place of core's definitions, which the library
// cannot see. Its own malloc and free are the kernels'.
#include "heap.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace accel::detail {

void* host_allocate(std::size_t bytes, std::size_t alignment) {
    const auto allocate =
        reinterpret_cast<decltype(&posix_memalign)>(dlsym(RTLD_DEFAULT, "posix_memalign"));
    void* address = nullptr;
    return allocate(&address, alignment, bytes) == 0 ? address : nullptr;
}

void host_free(void* address) {
    reinterpret_cast<decltype(&free)>(dlsym(RTLD_DEFAULT, "free"))(address);
}

} // namespace accel::detail
