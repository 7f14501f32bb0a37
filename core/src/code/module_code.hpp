#pragma once

#include "code/kernel.hpp"

#include <accel/module.hpp>

namespace accel::detail {

/// What stands behind a Module. Any thread may call it. It keeps its device open, and so does each
/// kernel and variable that it returns.
class ModuleCode {
public:
    virtual ~ModuleCode() = default;

    [[nodiscard]] virtual std::string description() const = 0;
    [[nodiscard]] virtual std::span<const std::string> symbols() const = 0;
    /// Checks the declared parameters against the kernel's.
    [[nodiscard]] virtual Result<std::shared_ptr<const LoadedKernel>>
    kernel(std::string_view name, std::span<const Parameter> declared) const = 0;
    [[nodiscard]] virtual Result<OwnedBytes> global(std::string_view name) const = 0;
};

} // namespace accel::detail
