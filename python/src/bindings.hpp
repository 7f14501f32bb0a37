// What the package and each module of accel_add_python_module both have.
#pragma once

#include "kernel.hpp"

namespace accel::python {

/// Adds the classes, the exceptions and `wait`, all of which say that they belong to `package`.
ErrorTypes add_common(nb::module_& module, const std::string& package);

/// The Kernel with that name, which then is an attribute of `owner`. Raises `missing` without one.
nb::object kernel_of(nb::handle owner, const std::shared_ptr<Code>& code, const nb::str& name,
                     nb::handle missing = PyExc_AttributeError);

/// Makes the whole of a self-contained module.
void add_built_in_kernels(nb::module_& module,
                          std::initializer_list<const detail::KernelFile*> files);

} // namespace accel::python
