#include "vendor.hpp"

#include <dlfcn.h>

namespace conformance {

bool is_cuda() { return device().info().backend == Backend::cuda; }

void* vendor_function(const char* symbol) {
    for (const char* name :
         {"libcuda.so.1", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}) {
        void* library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
        if (void* function = library != nullptr ? dlsym(library, symbol) : nullptr) {
            return function;
        }
    }
    return nullptr;
}

void* current() {
    u64 value = 0;
    call_vendor(is_cuda() ? "cuCtxGetCurrent" : "hipGetDevice", &value);
    return reinterpret_cast<void*>(value);
}

void Current::set(void* handle) {
    if (is_cuda()) {
        call_vendor("cuCtxSetCurrent", handle);
    } else {
        call_vendor("hipSetDevice", static_cast<int>(reinterpret_cast<u64>(handle)));
    }
}

} // namespace conformance
