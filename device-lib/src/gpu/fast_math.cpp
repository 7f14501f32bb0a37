// What accel-cc calls in place of the functions of <cmath>, in a file with FAST_MATH.
#include <accel/math.hpp>

namespace fast = accel::fast;

extern "C" {

float accel_fast_expf(float x) { return fast::exp(x); }
float accel_fast_exp2f(float x) { return fast::exp2(x); }
float accel_fast_exp10f(float x) { return fast::exp2(x * 3.32192809F); }
float accel_fast_logf(float x) { return fast::log(x); }
float accel_fast_log2f(float x) { return fast::log2(x); }
float accel_fast_log10f(float x) { return fast::log2(x) * 0.301029996F; }
float accel_fast_sinf(float x) { return fast::sin(x); }
float accel_fast_cosf(float x) { return fast::cos(x); }

void accel_fast_sincosf(float x, float* sine, float* cosine) {
    *sine = fast::sin(x);
    *cosine = fast::cos(x);
}

} // extern "C"
