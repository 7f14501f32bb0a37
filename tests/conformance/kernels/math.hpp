// Kernels on <cmath>, <complex>, 16-bit floats, Eigen and GLM.
#pragma once

#include <accel/kernel.hpp>

#ifdef CONFORMANCE_EIGEN_AND_GLM
#include <Eigen/Core>
#include <glm/ext/matrix_transform.hpp>
#include <glm/mat4x4.hpp>
#include <glm/matrix.hpp>
#endif

#include <cmath>
#include <complex>

// X(expression, least x, greatest x, then the largest error in ulp: CUDA's in float and in double,
// and OpenCL's, which ROCm's library follows). Zero means correctly rounded. y is from 0.1 to 8.
#define CONFORMANCE_MATH(X)                                                                        \
    X(std::acos(x), -1, 1, 3, 2, 4)                                                                \
    X(std::asin(x), -1, 1, 4, 2, 4)                                                                \
    X(std::atan(x), -50, 50, 2, 2, 5)                                                              \
    X(std::atan2(x, y), -50, 50, 3, 2, 6)                                                          \
    X(std::atan2(x, -y), -50, 50, 3, 2, 6)                                                         \
    X(std::cos(x), -1e6, 1e6, 2, 2, 4)                                                             \
    X(std::sin(x), -1e6, 1e6, 2, 2, 4)                                                             \
    X(std::tan(x), -100, 100, 4, 2, 5)                                                             \
    X(std::acosh(x), 1, 100, 4, 3, 4)                                                              \
    X(std::asinh(x), -100, 100, 3, 3, 4)                                                           \
    X(std::atanh(x), -1, 1, 3, 2, 5)                                                               \
    X(std::cosh(x), -20, 20, 2, 1, 4)                                                              \
    X(std::sinh(x), -20, 20, 3, 2, 4)                                                              \
    X(std::tanh(x), -10, 10, 2, 1, 5)                                                              \
    X(std::exp(x), -80, 80, 2, 1, 3)                                                               \
    X(std::exp2(x), -120, 120, 2, 1, 3)                                                            \
    X(std::expm1(x), -10, 10, 1, 1, 3)                                                             \
    X(std::log(x), 0, 1000, 1, 1, 3)                                                               \
    X(std::log10(x), 0, 1000, 2, 1, 3)                                                             \
    X(std::log1p(x), -1, 10, 1, 1, 2)                                                              \
    X(std::log2(x), 0, 1000, 1, 1, 3)                                                              \
    X(std::cbrt(x), -1000, 1000, 1, 1, 2)                                                          \
    X(std::hypot(x, y), -100, 100, 3, 2, 4)                                                        \
    X(std::pow(x, y), 0.01, 100, 4, 2, 16)                                                         \
    X(std::sqrt(x), 0, 1000, 0, 0, 3)                                                              \
    X(std::erf(x), -4, 4, 2, 2, 16)                                                                \
    X(std::erfc(x), -4, 8, 4, 5, 16)                                                               \
    X(std::lgamma(x), 3, 100, 6, 4, 16)                                                            \
    X(std::tgamma(x), 0.1, 30, 5, 10, 16)                                                          \
    X(std::fabs(x), -9, 9, 0, 0, 0)                                                                \
    X(std::ceil(x), -9, 9, 0, 0, 0)                                                                \
    X(std::floor(x), -9, 9, 0, 0, 0)                                                               \
    X(std::trunc(x), -9, 9, 0, 0, 0)                                                               \
    X(std::round(std::floor(x) / 4), -40, 40, 0, 0, 0)                                             \
    X(std::rint(std::floor(x) / 4), -40, 40, 0, 0, 0)                                              \
    X(std::nearbyint(std::floor(x) / 4), -40, 40, 0, 0, 0)                                         \
    X(std::lround(x) + 3 * std::llround(y), -999, 999, 0, 0, 0)                                    \
    X(std::lrint(x) + 3 * std::llrint(y), -999, 999, 0, 0, 0)                                      \
    X(std::fmod(x, y), -999, 999, 0, 0, 0)                                                         \
    X(std::remainder(x, y), -999, 999, 0, 0, 0)                                                    \
    X(std::remquo(x, y, &integer), -999, 999, 0, 0, 0)                                             \
    X((static_cast<void>(std::remquo(x, y, &integer)), integer % 8), -999, 999, 0, 0, 0)           \
    X(std::frexp(x, &integer), -999, 999, 0, 0, 0)                                                 \
    X((static_cast<void>(std::frexp(x, &integer)), integer), -999, 999, 0, 0, 0)                   \
    X(std::modf(x, &part), -999, 999, 0, 0, 0)                                                     \
    X((static_cast<void>(std::modf(x, &part)), part), -999, 999, 0, 0, 0)                          \
    X(std::ilogb(x), -999, 999, 0, 0, 0)                                                           \
    X(std::logb(x), -999, 999, 0, 0, 0)                                                            \
    X(std::ldexp(x, static_cast<int>(y) - 135), -9, 9, 0, 0, 0)                                    \
    X(std::scalbn(x, static_cast<int>(y)), -9, 9, 0, 0, 0)                                         \
    X(std::scalbln(x, static_cast<long>(y)), -9, 9, 0, 0, 0)                                       \
    X(std::copysign(y, x), -9, 9, 0, 0, 0)                                                         \
    X(std::nextafter(x, y), -9, 9, 0, 0, 0)                                                        \
    X(std::nexttoward(x, 0), -9, 9, 0, 0, 0)                                                       \
    X(std::fdim(x, y), -9, 9, 0, 0, 0)                                                             \
    X(std::fmax(x, y), -9, 9, 0, 0, 0)                                                             \
    X(std::fmin(x, y), -9, 9, 0, 0, 0)                                                             \
    X(std::fma(x, y, -x), -9, 9, 0, 0, 0)                                                          \
    X(std::fmax(x, static_cast<T>(std::nan(""))), -9, 9, 0, 0, 0)                                  \
    X(std::fpclassify(std::trunc(x) / std::trunc(y)), -3, 3, 0, 0, 0)                              \
    X(std::isnan(std::sqrt(x)) + 2 * std::isinf(1 / std::trunc(x)), -3, 3, 0, 0, 0)                \
    X(std::signbit(x) + 2 * std::isless(x, y) + 4 * std::isnormal(std::trunc(x)), -3, 3, 0, 0, 0)

// X(expression, the largest error in ulp, whether that holds for each part by itself). The others
// are measured against the size of the whole result, and only for normal numbers.
#define CONFORMANCE_COMPLEX(X)                                                                     \
    X(std::abs(z), 16, true)                                                                       \
    X(std::arg(z), 16, true)                                                                       \
    X(std::proj(z), 16, true)                                                                      \
    X(std::exp(z), 16, true)                                                                       \
    X(std::log(z), 16, true)                                                                       \
    X(std::sqrt(z), 16, true)                                                                      \
    X(std::sin(z), 16, true)                                                                       \
    X(std::cos(z), 16, true)                                                                       \
    X(std::tan(z), 16, true)                                                                       \
    X(std::sinh(z), 16, true)                                                                      \
    X(std::cosh(z), 16, true)                                                                      \
    X(std::tanh(z), 16, true)                                                                      \
    X(std::asin(z), 16, true)                                                                      \
    X(std::acos(z), 16, true)                                                                      \
    X(std::atan(z), 16, true)                                                                      \
    X(std::asinh(z), 16, true)                                                                     \
    X(std::acosh(z), 16, true)                                                                     \
    X(std::atanh(z), 16, true)                                                                     \
    X(std::pow(z, std::complex<T>(0.5, 0.25)), 1024, false)                                        \
    X(z / std::complex<T>(z.imag(), z.real()), 16, false)

namespace kernels {

/// Row `function` of CONFORMANCE_MATH.
template <class T>
T math_function(int function, T x, T y) {
    int integer = 0;
    T part = 0;
#define CONFORMANCE_CASE(expression, ...)                                                          \
    if (function-- == 0) {                                                                         \
        return static_cast<T>(expression);                                                         \
    }
    CONFORMANCE_MATH(CONFORMANCE_CASE)
#undef CONFORMANCE_CASE
    return 0;
}

/// Row `function` of CONFORMANCE_COMPLEX.
template <class T>
std::complex<T> complex_function(int function, std::complex<T> z) {
#define CONFORMANCE_CASE(expression, ...)                                                          \
    if (function-- == 0) {                                                                         \
        return expression;                                                                         \
    }
    CONFORMANCE_COMPLEX(CONFORMANCE_CASE)
#undef CONFORMANCE_CASE
    return 0;
}

template <class T>
struct MathCase {
    int function;
    T x, y, result;
};

template <class T>
void apply_math(accel::Span<MathCase<T>> cases) {
    for (const auto i : accel::grid_stride(cases.size())) {
        cases[i].result = math_function(cases[i].function, cases[i].x, cases[i].y);
    }
}
ACCEL_KERNEL(apply_math<float>);
ACCEL_KERNEL(apply_math<double>);

template <class T>
struct ComplexCase {
    int function;
    std::complex<T> z, result;
};

template <class T>
void apply_complex(accel::Span<ComplexCase<T>> cases) {
    ComplexCase<T>& mine = cases[accel::index()];
    mine.result = complex_function(mine.function, mine.z);
}
ACCEL_KERNEL(apply_complex<float>);
ACCEL_KERNEL(apply_complex<double>);

template <class T>
struct WideCase {
    T value;
    accel::Half half;
    accel::BFloat16 brain;
};

template <class T>
void narrow_wide(accel::Span<WideCase<T>> cases) {
    WideCase<T>& mine = cases[accel::index()];
    mine.half = accel::Half(mine.value);
    mine.brain = accel::BFloat16(mine.value);
}
ACCEL_KERNEL(narrow_wide<double>);
ACCEL_KERNEL(narrow_wide<int>);
ACCEL_KERNEL(narrow_wide<std::uint64_t>);
ACCEL_KERNEL(narrow_wide<__int128_t>);

#ifdef CONFORMANCE_EIGEN_AND_GLM

struct Geometry {
    double eigen, glm, special;
};

inline Geometry geometry(double t) {
    Eigen::Matrix3d matrix;
    matrix << 2, t, 0, t, 3, 1, 0, 1, 4;
    const Eigen::Vector3d vector(1, t, 2);
    const auto angle = static_cast<float>(t);
    const glm::mat4 turn =
        glm::rotate(glm::translate(glm::mat4(1), glm::vec3(1, 2, 3)), angle, glm::vec3(1, 1, 0));
    return {(matrix * matrix.transpose() * vector).normalized().dot(vector) +
                vector.array().exp().sum(),
            glm::length(glm::inverse(turn) * glm::vec4(angle, 1, 2, 1)),
            std::hypot(t, 1.0, 2.0) + std::lerp(1.0, 3.0, t) + std::legendre(3, t) +
                std::hermite(2, t) + std::comp_ellint_1(t) + 10};
}

inline void apply_geometry(accel::Span<Geometry> out) {
    out[accel::index()] = geometry(static_cast<double>(accel::index()) / 16);
}
ACCEL_KERNEL(apply_geometry);

#endif

} // namespace kernels
