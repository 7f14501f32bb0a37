// Functions that a GPU computes in one or two instructions, at a cost in accuracy. The errors hold
// on every device, and are in units of the result's last place (ulp).
#pragma once

#include <accel/detail/target.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel {

/// 1 / sqrt(x), within 2 ulp.
inline double rsqrt(double x) { return 1 / __builtin_sqrt(x); }
inline float rsqrt(float x) {
#if defined(__NVPTX__)
    return __nvvm_rsqrt_approx_f(x);
#elif defined(__AMDGCN__)
    // The instruction takes a subnormal number for zero.
    const bool is_tiny = x < 0x1p-126F;
    return __builtin_amdgcn_rsqf(is_tiny ? x * 0x1p24F : x) * (is_tiny ? 0x1p12F : 1);
#else
    return 1 / __builtin_sqrtf(x);
#endif
}

/// These may take a subnormal argument or result for zero.
namespace fast {

#if defined(__NVPTX__)
#define ACCEL_DETAIL_FOR_TARGET(nvidia, amd, cpu) nvidia
#elif defined(__AMDGCN__)
#define ACCEL_DETAIL_FOR_TARGET(nvidia, amd, cpu) amd
#else
#define ACCEL_DETAIL_FOR_TARGET(nvidia, amd, cpu) cpu
#endif

/// Within 3 ulp.
inline float exp2(float x) {
    return ACCEL_DETAIL_FOR_TARGET(__nvvm_ex2_approx_ftz_f, __builtin_amdgcn_exp2f,
                                   __builtin_exp2f)(x);
}

/// Within 3 + 1.25 |x| ulp.
inline float exp(float x) {
    return ACCEL_DETAIL_GPU ? fast::exp2(x * 1.44269504F) : __builtin_expf(x);
}

/// Both are within 2^-21 or 4 ulp, whichever is more.
inline float log2(float x) {
    return ACCEL_DETAIL_FOR_TARGET(__nvvm_lg2_approx_ftz_f, __builtin_amdgcn_logf,
                                   __builtin_log2f)(x);
}
inline float log(float x) {
    return ACCEL_DETAIL_GPU ? fast::log2(x) * 0.693147181F : __builtin_logf(x);
}

/// Both are within 2^-20 from -pi to pi, and beyond that within 2^-21 |x|.
inline float sin(float x) {
    return ACCEL_DETAIL_FOR_TARGET(__nvvm_sin_approx_ftz_f(x),
                                   __builtin_amdgcn_sinf(x * 0.159154943F), __builtin_sinf(x));
}
inline float cos(float x) {
    return ACCEL_DETAIL_FOR_TARGET(__nvvm_cos_approx_ftz_f(x),
                                   __builtin_amdgcn_cosf(x * 0.159154943F), __builtin_cosf(x));
}

/// x / y within 3 ulp, where |y| is at most 2^126. Above that it may give 0.
inline float divide(float x, float y) {
    return ACCEL_DETAIL_FOR_TARGET(x * __nvvm_rcp_approx_ftz_f(y), x * __builtin_amdgcn_rcpf(y),
                                   x / y);
}

#undef ACCEL_DETAIL_FOR_TARGET

} // namespace fast
} // namespace accel

ACCEL_DETAIL_END_INLINE
