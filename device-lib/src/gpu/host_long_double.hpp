// In a file with lambdas, clang gives a GPU's pass the host's long double, but leaves the macros
// that describe the GPU's. Libraries such as {fmt} do not compile unless the two agree.
#pragma once
#pragma GCC system_header

#undef __SIZEOF_LONG_DOUBLE__
#undef __LDBL_MANT_DIG__
#undef __LDBL_DIG__
#undef __LDBL_DECIMAL_DIG__
#undef __LDBL_MIN_EXP__
#undef __LDBL_MAX_EXP__
#undef __LDBL_MIN_10_EXP__
#undef __LDBL_MAX_10_EXP__
#define __SIZEOF_LONG_DOUBLE__ 16
#define __LDBL_MANT_DIG__ 64
#define __LDBL_DIG__ 18
#define __LDBL_DECIMAL_DIG__ 21
#define __LDBL_MIN_EXP__ (-16381)
#define __LDBL_MAX_EXP__ 16384
#define __LDBL_MIN_10_EXP__ (-4931)
#define __LDBL_MAX_10_EXP__ 4932
