// The command with which the host's compiler compiles a source of the user's target.
#pragma once

#include "support/llvm.hpp"

namespace accel::cc {

struct HostCommand {
    /// Reads what cmake/kernels/record_command.sh wrote.
    explicit HostCommand(const std::string& path);

    /// Where it runs.
    std::string folder;
    /// The compiler and its options, without the source, the outputs and `-c`.
    Strings words;

    /// The first of those, which name the compiler and what launches it.
    Strings compiler;
    /// The options that decide what the source means, as clang takes them, with absolute paths.
    Strings language;
    /// Each `-include` and `-imacros`, with its file.
    Strings forced_includes;
    /// All the other options, with response files opened.
    Strings code_options;
    bool has_debug_info = false;
    bool silences_warnings = false;
};

} // namespace accel::cc
