// The variables that the host's library headers expect.

extern "C" {

/// Makes std::shared_ptr count atomically.
extern const char __libc_single_threaded = 0;

/// One errno for all threads. Nothing in the runtime sets it.
int* __errno_location() noexcept {
    static int value;
    return &value;
}

void* __dso_handle = nullptr;

} // extern "C"
