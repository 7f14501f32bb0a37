#pragma once

#include "errors.hpp"

#include <functional>
#include <map>

namespace accel::python {

/// A module's kernels, for each architecture that has needed them.
class Code {
public:
    using Kernels = std::vector<detail::ListedKernel>;

    /// `first` is for `architecture`, and `load` gives those for another device.
    Code(const std::string& architecture, Kernels first,
         std::function<Kernels(const DeviceInfo&)> load);

    [[nodiscard]] const Kernels& first() const { return *first_; }
    const Kernels& for_device(const DeviceInfo& device);

private:
    std::function<Kernels(const DeviceInfo&)> load_;
    std::map<std::string, Kernels> by_architecture_;
    const Kernels* first_;
};

/// The kernels of the files, each once.
Code::Kernels kernels_in(std::span<const detail::KernelFile* const> files);

/// All of a module's kernels that have one name, such as the instances of a template.
class NamedKernel {
public:
    using Instances = std::vector<const detail::ListedKernel*>;

    /// Raises `missing` if there is none.
    NamedKernel(std::shared_ptr<Code> code, std::string name, nb::handle missing);

    [[nodiscard]] const std::string& name() const { return name_; }
    /// What says which arguments are arrays, before the device is known.
    [[nodiscard]] const Instances& first() const { return first_; }
    const Instances& for_device(const DeviceInfo& device);

private:
    [[nodiscard]] Instances find_in(const Code::Kernels& kernels, nb::handle missing) const;

    std::shared_ptr<Code> code_;
    std::string name_;
    Instances first_;
    std::map<std::string, Instances> by_architecture_;
};

/// One on each line, with its parameters.
std::string signatures_of(const NamedKernel::Instances& instances);

} // namespace accel::python
