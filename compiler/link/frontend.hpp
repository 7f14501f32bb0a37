// Running clang, which turns source into unoptimised bitcode for one GPU.
#pragma once

#include "link/host_command.hpp"
#include "support/settings.hpp"

namespace accel::cc {

class Frontend {
public:
    explicit Frontend(const Settings& job);

    /// Returns the bitcode's path. It has full debug information, which the checks read.
    std::string compile_kernel_file(const Strings& more_options = {});
    /// The same with more options, which come last. It leaves out no header, and prints nothing.
    Outcome try_kernel_file(const Strings& options, const std::string& bitcode);
    /// Compiles a file with lambdas for the host, whatever the job's architecture.
    void compile_for_host(const std::string& bitcode);
    /// Compiles a source of the user's target, as the host code that it is, to `bitcode`.
    Outcome compile_other_source(const std::string& source, const std::string& bitcode);

    /// Whether it is a file of accel_add_sources.
    [[nodiscard]] bool has_lambdas() const { return !job_["lambda_flags"].empty(); }
    /// Whether this architecture is the one that prints the file's warnings.
    [[nodiscard]] bool warns() const { return warns_; }
    /// Whether the user asked for debug information.
    [[nodiscard]] bool wants_source_lines() const { return wants_source_lines_; }
    /// Whether the file belongs to accel, or to a library that the user named as the system's.
    [[nodiscard]] bool is_library(StringRef path) const;
    /// Rules for Make, with every file that clang has read.
    [[nodiscard]] std::string dependencies() const;

private:
    [[nodiscard]] Strings options_for_file() const;
    Outcome compile(const Strings& options, const std::string& source, const std::string& bitcode);

    const Settings& job_;
    HostCommand host_;
    Strings command_;
    Strings library_folders_;
    bool warns_;
    bool wants_source_lines_;
    std::string dependencies_;
};

} // namespace accel::cc
