#pragma once

#include "code/embedded.hpp"
#include "code/module_code.hpp"

namespace accel::detail {

/// Loads one of accel's own kernel files as a Module's code. `device` owns `kernels`.
Result<std::unique_ptr<ModuleCode>> load_listed(const KernelFile& file, EmbeddedKernels& kernels,
                                                std::shared_ptr<void> device);

} // namespace accel::detail
