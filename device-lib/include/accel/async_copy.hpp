// Copies into shared memory that run while the thread goes on. From sm_80 they bypass the
// registers. Elsewhere each is done at once.
#pragma once

#include <accel/detail/target.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel {

/// Starts `to = from`, for 4, 8 or 16 bytes that are aligned to their size, such as a Vector.
/// Neither may be touched until await_copies covers it, nor by another thread until a barrier after
/// that.
template <class T>
void copy_async(T& to, const T& from) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) == alignof(T) && sizeof(T) >= 4 &&
                      sizeof(T) <= 16,
                  "copy_async takes 4, 8 or 16 bytes that are aligned to their size");
#if defined(__NVPTX__) && ACCEL_DETAIL_SM >= 80
    if (__nvvm_isspacep_shared(&to) && __nvvm_isspacep_global(&from)) [[likely]] {
        const detail::u32 address = detail::target::shared_address(&to);
        const auto* const source = (const void __attribute__((address_space(1)))*)&from;
        if constexpr (sizeof(T) == 16) {
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(source)
                         : "memory");
        } else {
            asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(source),
                         "n"(sizeof(T))
                         : "memory");
        }
        return;
    }
#endif
    to = from;
}

/// Makes one group of the copies that this thread has started since the last call.
inline void commit_copies() {
#if defined(__NVPTX__) && ACCEL_DETAIL_SM >= 80
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for this thread's groups, but for the latest `Pending`.
template <unsigned Pending = 0>
void await_copies() {
#if defined(__NVPTX__) && ACCEL_DETAIL_SM >= 80
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

} // namespace accel

ACCEL_DETAIL_END_INLINE
