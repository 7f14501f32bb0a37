// The products and quotients that the compiler calls for complex numbers, with the C standard's
// rule that an infinite operand gives an infinite or zero result rather than NaN.
#include <cmath>
#include <limits>

#pragma clang diagnostic ignored "-Wc99-extensions"

namespace {

template <class T>
struct Parts {
    T real;
    T imag;

    [[nodiscard]] bool is_nan() const { return std::isnan(real) && std::isnan(imag); }
    [[nodiscard]] bool is_infinite() const { return std::isinf(real) || std::isinf(imag); }
    [[nodiscard]] bool is_finite() const { return std::isfinite(real) && std::isfinite(imag); }
    [[nodiscard]] Parts conjugate() const { return {real, -imag}; }
    [[nodiscard]] Parts times(T factor) const { return {real * factor, imag * factor}; }
    [[nodiscard]] Parts times(Parts other) const {
        return {real * other.real - imag * other.imag, real * other.imag + imag * other.real};
    }

    /// Finite, and pointing the same way.
    [[nodiscard]] Parts direction() const {
        const auto part = [infinite = is_infinite()](T x) {
            return infinite || std::isnan(x) ? std::copysign(T(std::isinf(x) ? 1 : 0), x) : x;
        };
        return {part(real), part(imag)};
    }
};

template <class T>
Parts<T> multiply(Parts<T> x, Parts<T> y) {
    const Parts<T> product = x.times(y);
    if (product.is_nan() && (x.is_infinite() || y.is_infinite())) {
        return x.direction().times(y.direction()).times(T(INFINITY));
    }
    return product;
}

template <class T>
Parts<T> divide(Parts<T> x, Parts<T> y) {
    if (y.real == 0 && y.imag == 0) {
        return x.times(std::copysign(T(INFINITY), y.real));
    }
    if (y.is_infinite() && x.is_finite()) {
        return x.times(y.direction().conjugate()).times(T(0));
    }
    if (x.is_infinite() && y.is_finite()) {
        return x.direction().times(y.conjugate()).times(T(INFINITY));
    }
    // Scaling the divisor to about 1 keeps its squared size in range.
    const int scale =
        y.is_finite() ? -std::ilogb(std::fmax(std::abs(y.real), std::abs(y.imag))) : 0;
    y = {std::scalbn(y.real, scale), std::scalbn(y.imag, scale)};
    const T norm = y.real * y.real + y.imag * y.imag;
    // The products must neither overflow nor lose digits as subnormals.
    using Real = std::numeric_limits<T>;
    const T size = std::fmax(std::abs(x.real), std::abs(x.imag));
    const int shift = size > Real::max() / 4 ? -2 : size < Real::min() ? Real::digits : 0;
    const Parts<T> product = x.times(std::scalbn(T(1), shift)).times(y.conjugate());
    return {std::scalbn(product.real / norm, scale - shift),
            std::scalbn(product.imag / norm, scale - shift)};
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define DEFINE(name, operation, T)                                                                 \
    extern "C" _Complex T name(T a, T b, T c, T d) {                                               \
        const Parts<T> result = operation<T>({a, b}, {c, d});                                      \
        return __builtin_complex(result.real, result.imag);                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE(__mulsc3, multiply, float)
DEFINE(__muldc3, multiply, double)
DEFINE(__divsc3, divide, float)
DEFINE(__divdc3, divide, double)
