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
