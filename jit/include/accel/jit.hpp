// Kernels that are compiled while the program runs. Link accel::jit.
//
//     ACCEL_TRY(auto module, accel::jit::compile_file(device, "ops.hpp"));
//     ACCEL_TRY(auto add, module.kernel<void(Span<const float>, Span<float>)>("add"));
//
// This runs clang and accel-cc, and keeps the result in a cache on disk. The code stays loaded
// until exit, so compiling the same again gives the same kernels and variables.
#pragma once

#include <accel/module.hpp>

namespace accel {
namespace jit {

struct Options {
    /// Macros: "NAME" or "NAME=VALUE".
    std::vector<std::string> definitions{};
    std::vector<std::string> include_dirs{};
    /// Each becomes an ACCEL_KERNEL after the source, as "scale<float, 4>" does.
    std::vector<std::string> kernels{};
    /// As FAST_MATH in accel_add_kernels.
    bool fast_math = false;
};

} // namespace jit

namespace detail {

struct JitRequest {
    /// The folder with accel-cc and the device library, unless ACCEL_JIT_HOME names another.
    std::string_view home;
    bool is_file;
    /// A path, or the text itself.
    std::string_view source;
    std::span<const std::string> definitions;
    std::span<const std::string> include_dirs;
    std::span<const std::string> kernels;
    bool fast_math;
};

struct Compiled {
    const KernelFile* file;
    /// For is_current.
    std::string inputs;
};

Result<Compiled> compile_kernels(const DeviceInfo& device, const JitRequest& request);
/// Whether the files that it was compiled from are still the same.
bool is_current(const Compiled& compiled);
Result<Module> compile_module(const Device& device, const JitRequest& request);

inline JitRequest jit_request(bool is_file, std::string_view source, const jit::Options& options,
                              std::string_view home = ACCEL_DETAIL_JIT_HOME) {
    return {home,
            is_file,
            source,
            options.definitions,
            options.include_dirs,
            options.kernels,
            options.fast_math};
}

} // namespace detail

namespace jit {

/// Compiles the text of a kernel file for the device. Code that does not compile is
/// ErrorKind::invalid_image, with the compiler's message.
inline Result<Module> compile(const Device& device, std::string_view source,
                              const Options& options = {}) {
    return detail::compile_module(device, detail::jit_request(false, source, options));
}

inline Result<Module> compile_file(const Device& device, const std::string& path,
                                   const Options& options = {}) {
    return detail::compile_module(device, detail::jit_request(true, path, options));
}

} // namespace jit
} // namespace accel
