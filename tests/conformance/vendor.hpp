// Calling the driver that accel has loaded, as a program with its own vendor code would.
#pragma once

#include "support.hpp"

namespace conformance {

bool is_cuda();

/// Null if no loaded driver has the symbol.
void* vendor_function(const char* symbol);

/// Expects the call to succeed.
template <class... Args>
void call_vendor(const char* symbol, Args... args) {
    void* function = vendor_function(symbol);
    if (function == nullptr) {
        FAIL_CHECK("no loaded driver has ", std::string(symbol));
        return;
    }
    const auto call = [&]() __attribute__((no_sanitize("undefined"))) {
        return reinterpret_cast<int (*)(Args...)>(function)(args...);
    };
    CHECK_MESSAGE(call() == 0, std::string(symbol));
}

/// CU_STREAM_PER_THREAD and hipStreamPerThread.
inline void* per_thread_stream() { return reinterpret_cast<void*>(2); }

/// The thread's CUDA context or HIP device, as Device::native_handle gives it.
void* current();

/// Makes a device current for the vendor's API while it lives.
class Current {
public:
    explicit Current(const Device& chosen) { set(chosen.native_handle()); }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() { set(previous_); }

private:
    static void set(void* handle);

    void* previous_ = current();
};

} // namespace conformance
