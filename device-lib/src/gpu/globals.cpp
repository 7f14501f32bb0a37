// The variables that the target's primitives and the host's library headers expect.
#include <accel/detail/target.hpp>

#ifdef __NVPTX__
namespace accel::detail::target {

[[clang::loader_uninitialized]] u64 ACCEL_DETAIL_IN_SHARED saved_context;
[[clang::loader_uninitialized]] u64 ACCEL_DETAIL_IN_SHARED saved_threads;
[[clang::loader_uninitialized]] u32 ACCEL_DETAIL_IN_SHARED saved_launch;
[[clang::loader_uninitialized]] u32 ACCEL_DETAIL_IN_SHARED saved_kernel;

} // namespace accel::detail::target
#endif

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
