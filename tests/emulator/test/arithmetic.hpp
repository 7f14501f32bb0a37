// Computed by a kernel and by the host, which must agree to the last bit.
#pragma once

struct Arithmetic {
    double quotient;
    double root;
    double scaled;
    long long integer_quotient;
    unsigned long long high_product;
    unsigned long long byte_difference;
    long long short_product;
    int saturated_sum;
    float narrow_quotient;
    int kind;
};

#ifdef __HIP__
#define PORTABLE __attribute__((device)) inline
#else
#define PORTABLE inline
#endif

PORTABLE int saturating_add(int a, int b) {
    int sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? -__INT_MAX__ - 1 : __INT_MAX__) : sum;
}

PORTABLE Arithmetic compute(double x, double y) {
    __extension__ using Wide = unsigned __int128;
    const auto a = __builtin_bit_cast(long long, x);
    const auto b = __builtin_bit_cast(long long, y);
    return {x / y,
            __builtin_sqrt(__builtin_fabs(x)),
            __builtin_ldexp(x, static_cast<int>(b % 1100)),
            a / (b >> 20 | 2),
            static_cast<unsigned long long>(static_cast<Wide>(a) * static_cast<Wide>(b) >> 64),
            static_cast<unsigned long long>((a >> 16 & 255) - (b >> 8)),
            (a >> 40) * (b >> 40),
            saturating_add(static_cast<int>(a >> 32), static_cast<int>(b >> 32)),
            static_cast<float>(x) / static_cast<float>(y),
            __builtin_fpclassify(0, 1, 2, 3, 4, x)};
}

using Word = unsigned long long;

struct Integers {
    Word values[36];
};

/// Expressions for which AMD has instructions of their own.
PORTABLE Integers compute_integers(Word a, Word b) {
    __extension__ using Wide = unsigned __int128;
    const auto x = static_cast<unsigned>(a);
    const auto y = static_cast<unsigned>(b);
    const auto z = static_cast<unsigned>(a >> 32 ^ b >> 29);
    const auto as_signed = [](unsigned value) { return static_cast<int>(value); };
    const auto widened = [](long long value) { return static_cast<Word>(value); };
    const auto least = [](auto p, auto q) { return p < q ? p : q; };
    const auto greatest = [](auto p, auto q) { return p < q ? q : p; };
    int sum = 0;
    const bool overflows = __builtin_add_overflow(as_signed(x), as_signed(y), &sum);
    return {{a + b,
             a - b,
             a * b,
             static_cast<Word>((static_cast<Wide>(a) * b + a) >> 64),
             Word{x} * y + b,
             widened(static_cast<long long>(as_signed(x)) * as_signed(y)) + a,
             a << (b & 63),
             a >> (b & 63),
             widened(static_cast<long long>(a) >> (b & 63)),
             widened(as_signed(x) >> (y & 31)),
             x << (y & 31) | x >> (-y & 31),
             static_cast<unsigned>((Word{x} << 32 | y) >> (z & 31)),
             x >> (y & 31) & ((1U << (z & 31)) - 1),
             widened(as_signed(x << 7) >> 19),
             (x & y) | (~x & z),
             (x << 3) + y + z,
             (x ^ y) + z,
             ~(a ^ b) & ~(a >> 1),
             a | Word{1} << (b & 63),
             widened(__builtin_popcountll(a) + __builtin_popcount(y)),
             widened(a == 0 ? 64 : __builtin_clzll(a)),
             widened(a == 0 ? 64 : __builtin_ctzll(a)),
             widened(x == 0 ? -1 : __builtin_clz(x)),
             widened(__builtin_clrsb(as_signed(x))),
             __builtin_bswap64(a),
             (x & 0xff00) << 16 | (y >> 24) << 8 | (x & 0xff),
             (x & 0xffff) | y << 16,
             widened(static_cast<signed char>(x) + static_cast<short>(y)),
             least(least(x, y), z),
             widened(greatest(least(as_signed(x), 1000), -7)),
             greatest(x, y) - least(x, y),
             y == 0 ? 0 : x / y + x % y,
             b == 0 ? 0 : a / b,
             overflows ? ~Word{0} : widened(sum),
             (a < b ? 1U : 0U) | (static_cast<long long>(a) < static_cast<long long>(b) ? 2U : 0U),
             static_cast<Word>(static_cast<float>(x >> 8 & 0xff) + static_cast<float>(y >> 24))}};
}
