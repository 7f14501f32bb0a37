// CUDA's functions of integers and of bits, and its loads and stores with a hint for the cache.
#pragma once

#include <accel/detail/target.hpp>

#include <bit>
#include <cstdint>

ACCEL_DETAIL_BEGIN_INLINE

inline int __popc(unsigned x) { return std::popcount(x); }
inline int __popcll(unsigned long long x) { return std::popcount(x); }
inline int __clz(int x) { return std::countl_zero(static_cast<unsigned>(x)); }
inline int __clzll(long long x) { return std::countl_zero(static_cast<unsigned long long>(x)); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned __brev(unsigned x) {
#ifdef __clang__
    return __builtin_bitreverse32(x);
#else
    x = (x & 0x5555'5555) << 1 | (x >> 1 & 0x5555'5555);
    x = (x & 0x3333'3333) << 2 | (x >> 2 & 0x3333'3333);
    return __builtin_bswap32((x & 0x0f0f'0f0f) << 4 | (x >> 4 & 0x0f0f'0f0f));
#endif
}
inline unsigned long long __brevll(unsigned long long x) {
    return std::uint64_t{__brev(static_cast<unsigned>(x))} << 32 |
           __brev(static_cast<unsigned>(x >> 32));
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
#ifdef __NVPTX__
    return __nvvm_prmt(low, high, choices & 0x7777);
#else
    unsigned result = 0;
    for (unsigned i = 0; i < 4; ++i) {
        const unsigned choice = choices >> 4 * i;
        result |= (((choice & 4) != 0 ? high : low) >> choice % 4 * 8 & 0xff) << 8 * i;
    }
    return result;
#endif
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>((std::uint64_t{high} << 32 | low) << (shift < 32 ? shift : 32) >>
                                 32);
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> (shift < 32 ? shift : 32));
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift % 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift % 32);
}

inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xff'ffff) * (b & 0xff'ffff); }
inline int __mul24(int a, int b) {
    return static_cast<int>(std::int64_t{a << 8 >> 8} * (b << 8 >> 8));
}
inline int __mulhi(int a, int b) { return static_cast<int>(std::int64_t{a} * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) {
    return static_cast<unsigned>(std::uint64_t{a} * b >> 32);
}
inline long long __mul64hi(long long a, long long b) {
    return static_cast<long long>(__int128_t{a} * b >> 64);
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return static_cast<unsigned long long>(__uint128_t{a} * b >> 64);
}

inline int __hadd(int a, int b) { return static_cast<int>((std::int64_t{a} + b) >> 1); }
inline int __rhadd(int a, int b) { return static_cast<int>((std::int64_t{a} + b + 1) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
inline unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

inline unsigned __usad(unsigned a, unsigned b, unsigned sum) {
    return (a < b ? b - a : a - b) + sum;
}
inline unsigned __sad(int a, int b, unsigned sum) {
    return __usad(static_cast<unsigned>(a) ^ 1U << 31, static_cast<unsigned>(b) ^ 1U << 31, sum);
}

/// Adds the products of four pairs of bytes, which are signed if T is.
template <std::integral T>
    requires(sizeof(T) == 4)
T __dp4a(T a, std::type_identity_t<T> b, std::type_identity_t<T> sum) {
    auto total = static_cast<unsigned>(sum);
    for (int shift = 0; shift < 32; shift += 8) {
        total += static_cast<unsigned>((a << shift >> 24) * (b << shift >> 24));
    }
    return static_cast<T>(total);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_LOAD(name)                                                                    \
    template <class T>                                                                             \
    T name(const T* address) {                                                                     \
        return *address;                                                                           \
    }
#define ACCEL_DETAIL_STORE(name)                                                                   \
    template <class T>                                                                             \
    void name(T* address, std::type_identity_t<T> value) {                                         \
        *address = value;                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

// Each of these is only a hint.
ACCEL_DETAIL_LOAD(__ldg)
ACCEL_DETAIL_LOAD(__ldca)
ACCEL_DETAIL_LOAD(__ldcs)
ACCEL_DETAIL_LOAD(__ldlu)
ACCEL_DETAIL_STORE(__stwb)
ACCEL_DETAIL_STORE(__stcg)
ACCEL_DETAIL_STORE(__stcs)

#undef ACCEL_DETAIL_STORE
#undef ACCEL_DETAIL_LOAD

ACCEL_DETAIL_END_INLINE
