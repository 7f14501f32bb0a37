#pragma once

#include "kernel.hpp"

namespace accel::python {

/// What stands between a kernel's brackets: threads, or a grid, a block and perhaps shared bytes.
detail::LaunchSize size_from(nb::handle subscript);

void launch(NamedKernel& kernel, const detail::LaunchSize& size, const nb::args& arguments);

} // namespace accel::python
