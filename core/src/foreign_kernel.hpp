// A kernel that another compiler built.
#pragma once

#include "allocation.hpp"
#include "function.hpp"
#include "loader.hpp"

#include <accel/module.hpp>

namespace accel::detail {

class ModuleState {
public:
    /// Tracks the module's work, and unloads it after the last.
    std::shared_ptr<Allocation> allocation;
    /// Owned by the allocation.
    const LoadedImage* loaded = nullptr;
};

/// Where one of the image's parameters lies in the declared ones.
struct ParameterSource {
    std::size_t argument;
    std::size_t offset;
    std::size_t size;
};

struct ForeignKernel {
    std::shared_ptr<Allocation> module;
    FunctionState function;
    std::vector<ParameterSource> sources;
};

/// Checks a declared signature against the image's.
Result<std::vector<ParameterSource>> match_signature(const std::vector<Parameter>& declared,
                                                     const ImageKernel& kernel);

} // namespace accel::detail
