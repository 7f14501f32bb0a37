#include "kernel.hpp"

namespace accel::python {

using detail::ListedKernel;

Code::Code(const std::string& architecture, Kernels first,
           std::function<Kernels(const DeviceInfo&)> load)
    : load_(std::move(load)), first_(&(by_architecture_[architecture] = std::move(first))) {}

const Code::Kernels& Code::for_device(const DeviceInfo& device) {
    const auto known = by_architecture_.find(device.architecture);
    // Another thread may load them meanwhile, and then its kernels stay.
    return known != by_architecture_.end()
               ? known->second
               : by_architecture_.try_emplace(device.architecture, load_(device)).first->second;
}

Code::Kernels kernels_in(std::span<const detail::KernelFile* const> files) {
    Code::Kernels all;
    for (const detail::KernelFile* file : files) {
        const detail::Listing listing = detail::list_kernels(*file).value();
        for (const ListedKernel& kernel : listing.kernels) {
            if (std::ranges::count(all, kernel.record, &ListedKernel::record) == 0) {
                all.push_back(kernel);
            }
        }
    }
    return all;
}

NamedKernel::NamedKernel(std::shared_ptr<Code> code, std::string name, nb::handle missing)
    : code_(std::move(code)), name_(std::move(name)), first_(find_in(code_->first(), missing)) {}

NamedKernel::Instances NamedKernel::find_in(const Code::Kernels& kernels,
                                            nb::handle missing) const {
    Instances instances;
    const Result<> found = detail::find_kernels(
        kernels, name_, [&](const ListedKernel& kernel) { instances.push_back(&kernel); });
    if (!found) {
        raise(missing, found.error().message());
    }
    return instances;
}

const NamedKernel::Instances& NamedKernel::for_device(const DeviceInfo& device) {
    if (const auto known = by_architecture_.find(device.architecture);
        known != by_architecture_.end()) {
        return known->second;
    }
    Instances instances = find_in(code_->for_device(device), PyExc_ValueError);
    return by_architecture_.try_emplace(device.architecture, std::move(instances)).first->second;
}

std::string signatures_of(const NamedKernel::Instances& instances) {
    std::string lines;
    for (const ListedKernel* kernel : instances) {
        lines += (lines.empty() ? "" : "\n") + detail::signature_of(*kernel);
    }
    return lines;
}

} // namespace accel::python
