// The way from source to a shared library, by the steps that accel_add_kernels takes.
#pragma once

#include "inputs.hpp"
#include "toolchain.hpp"

namespace accel::detail::building {

/// What to compile. Its paths are absolute.
struct Source {
    /// Empty if the source was given as text.
    std::string path;
    /// That text or an #include of the path, and then the kernels that the options add.
    std::string text;
    Strings definitions;
    Strings include_dirs;
    bool fast_math = false;

    auto fields() { return std::tie(path, text, definitions, include_dirs, fast_math); }
};

/// What errors and panics call a source that was given as text.
inline constexpr const char* name_of_text = "source";

struct Library {
    /// It has the CPU form and the target's code, and exports only `accel_kernel_file`.
    std::string bytes;
    Inputs inputs;

    auto fields() { return std::tie(bytes, inputs); }
};

Library build_library(const Toolchain& tools, const Source& source);

} // namespace accel::detail::building
