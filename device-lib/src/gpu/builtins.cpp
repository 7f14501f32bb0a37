// Operations that a GPU lacks, under the names that a host's compiler runtime has for them.
// accel-cc turns the instructions into calls of these.
#include <bit>
#include <cstdint>

namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

template <class Real>
Real from_unsigned(UnsignedWide value) {
    const auto high = static_cast<std::uint64_t>(value >> 64);
    if (high == 0) {
        return static_cast<Real>(static_cast<std::uint64_t>(value));
    }
    // The lowest bit that is kept stands for all that are dropped, so the value is rounded once.
    const int dropped = 64 - std::countl_zero(high);
    const bool is_inexact = value << (128 - dropped) != 0;
    const auto kept = static_cast<std::uint64_t>(value >> dropped) | (is_inexact ? 1 : 0);
    return static_cast<Real>(kept) * static_cast<Real>(std::uint64_t{1} << (dropped - 1)) * 2;
}

template <class Real>
Real from_signed(Wide value) {
    const auto bits = static_cast<UnsignedWide>(value);
    return value < 0 ? -from_unsigned<Real>(0 - bits) : from_unsigned<Real>(bits);
}

/// Every step is exact, because the two halves share the value's significant bits.
UnsignedWide to_unsigned(double value) {
    const auto high = static_cast<std::uint64_t>(value * 0x1p-64);
    const auto low = static_cast<std::uint64_t>(value - static_cast<double>(high) * 0x1p64);
    return UnsignedWide{high} << 64 | low;
}

Wide to_signed(double value) {
    return static_cast<Wide>(value < 0 ? 0 - to_unsigned(-value) : to_unsigned(value));
}

template <class Real>
Real power(Real base, int exponent) {
    Real result = 1;
    for (int left = exponent; left != 0; left /= 2) {
        result = left % 2 != 0 ? result * base : result;
        base *= base;
    }
    return exponent < 0 ? 1 / result : result;
}

} // namespace

extern "C" {

float __floatuntisf(UnsignedWide value) { return from_unsigned<float>(value); }
double __floatuntidf(UnsignedWide value) { return from_unsigned<double>(value); }
float __floattisf(Wide value) { return from_signed<float>(value); }
double __floattidf(Wide value) { return from_signed<double>(value); }

UnsignedWide __fixunsdfti(double value) { return to_unsigned(value); }
Wide __fixdfti(double value) { return to_signed(value); }

float __powisf2(float base, int exponent) { return power(base, exponent); }
double __powidf2(double base, int exponent) { return power(base, exponent); }

} // extern "C"
