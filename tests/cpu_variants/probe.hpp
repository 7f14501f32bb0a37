// Makes two kernels of a function, of which only one can have a variant. Each says which form ran.
#pragma once

#include <accel/kernel.hpp>

namespace cpu_variants {

using In = accel::Span<const unsigned>;
using Out = accel::Span<unsigned>;

inline constexpr unsigned general_form = 1;
inline constexpr unsigned variant_form = 2;

template <auto F>
void probe([[maybe_unused]] In in, [[maybe_unused]] Out out, [[maybe_unused]] unsigned n,
           Out forms) {
#ifdef ACCEL_DETAIL_CPU_MARKERS
    forms[accel::index()] = variant_form;
#else
    forms[accel::index()] = general_form;
#endif
    // No GPU runs these kernels, so they need not take the time to compile for one.
#if !ACCEL_DETAIL_GPU
    F(in, out, n);
#endif
}

/// accel-cc sees a volatile store here, and so makes no variant.
template <auto F>
void general_probe([[maybe_unused]] In in, [[maybe_unused]] Out out, [[maybe_unused]] unsigned n,
                   Out forms) {
#if ACCEL_DETAIL_HAS_MARKERS
    *static_cast<volatile unsigned*>(forms.data()) = variant_form;
#else
    probe<F>(in, out, n, forms);
#endif
}

} // namespace cpu_variants

#define PROBE(function)                                                                            \
    ACCEL_KERNEL(cpu_variants::probe<cpu_variants::function>);                                     \
    ACCEL_KERNEL(cpu_variants::general_probe<cpu_variants::function>)
