// Computed by a kernel and by the host, which must agree to the last bit.
#pragma once

struct Arithmetic {
    double quotient;
    double root;
    double scaled;
    long long integer_quotient;
    unsigned long long high_product;
    float narrow_quotient;
    int kind;
};

#ifdef __HIP__
__attribute__((device))
#endif
inline Arithmetic compute(double x, double y) {
    __extension__ using Wide = unsigned __int128;
    const auto a = __builtin_bit_cast(long long, x);
    const auto b = __builtin_bit_cast(long long, y);
    return {x / y,
            __builtin_sqrt(__builtin_fabs(x)),
            __builtin_ldexp(x, static_cast<int>(b % 1100)),
            a / (b >> 20 | 2),
            static_cast<unsigned long long>(static_cast<Wide>(a) * static_cast<Wide>(b) >> 64),
            static_cast<float>(x) / static_cast<float>(y),
            __builtin_fpclassify(0, 1, 2, 3, 4, x)};
}
