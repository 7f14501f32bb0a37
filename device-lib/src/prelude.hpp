// Included before every kernel file, on every target. It makes the standard library's headers
// self-contained, so that all of their code is compiled with the kernel and uses its services.
#pragma once
#pragma GCC system_header

#if defined(__x86_64__) && (defined(__NVPTX__) || defined(__AMDGCN__))
#include "gpu/host_long_double.hpp"
#endif

#include <bits/c++config.h>

// libstdc++'s precompiled std::string is absent on a GPU, and on the CPU it would allocate from the
// host's heap. -1 compiles strings here, and leaves streams and locales to the library.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1 // NOLINT(bugprone-macro-parentheses)

// glibc's inline putchar and vprintf write straight to the host's stdout.
#undef __USE_EXTERN_INLINES

namespace accel::detail {
/// `exception` is the source text of the expression that would have been thrown.
[[noreturn, gnu::cold]] void panic_in_library(const char* exception);
} // namespace accel::detail

#undef _GLIBCXX_THROW_OR_ABORT
#define _GLIBCXX_THROW_OR_ABORT(exception) (::accel::detail::panic_in_library(#exception))

#if defined(__NVPTX__) || defined(__AMDGCN__)
// <mutex> then declares no variable of a thread's own, which a GPU lacks.
#undef _GLIBCXX_HAVE_TLS

// A GPU's stack frames have a fixed size. Without alloca, libraries such as Eigen use the heap. The
// host code around a lambda may need it.
#ifndef ACCEL_DETAIL_LAMBDAS
#define _ALLOCA_H 1
#endif
#endif

#ifdef __NVPTX__
// Libraries take this to mean the CUDA language and its headers.
#undef __CUDA_ARCH__

#include "gpu/ordered_atomics.hpp"
#endif
