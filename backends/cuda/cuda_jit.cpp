#include "cuda_jit.hpp"

#include "base/errors.hpp"

#include <cstdint>
#include <string_view>

namespace accel::detail::cuda {
namespace {

/// "8.5" for PTX that states `.version 8.5`.
std::string_view ptx_version(std::span<const std::byte> image) {
    std::string_view text(reinterpret_cast<const char*>(image.data()), image.size());
    const std::size_t digits = text.find_first_of("0123456789", text.find(".version"));
    if (digits == std::string_view::npos) {
        return "of an unknown version";
    }
    text.remove_prefix(digits);
    return text.substr(0, text.find_first_not_of("0123456789."));
}

/// The options of one compilation, and its log. The driver keeps pointers into both.
class Compilation {
public:
    Compilation(const Api& api, const CompilerOptions& options) : api_(api) {
        add(CU_JIT_ERROR_LOG_BUFFER, reinterpret_cast<std::uintptr_t>(log_.data()));
        add(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log_.size() - 1);
        add(CU_JIT_OPTIMIZATION_LEVEL, static_cast<std::uintptr_t>(options.optimization));
        if (options.max_registers > 0) {
            add(CU_JIT_MAX_REGISTERS, static_cast<std::uintptr_t>(options.max_registers));
        }
        if (options.line_info) {
            add(CU_JIT_GENERATE_LINE_INFO, 1);
        }
    }

    [[nodiscard]] unsigned count() const { return static_cast<unsigned>(keys_.size()); }
    [[nodiscard]] bool has_log() const { return log_.front() != 0; }
    CUjit_option* keys() { return keys_.data(); }
    void** values() { return values_.data(); }

    /// Adds the log to the error of a call that compiled `image`.
    [[nodiscard]] Result<> explain(Result<> result, std::span<const std::byte> image = {}) const {
        if (result) {
            return result;
        }
        const Error& error = result.error();
        std::string message = error.message();
        if (error.vendor_code() == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
            message += to_text("; the code is PTX {}, too new for a driver that supports CUDA "
                               "{}.{}: update the driver, or build for an older PTX version",
                               ptx_version(image), api_.version.major, api_.version.minor);
        }
        const std::string_view log = log_.data();
        if (const std::size_t last = log.find_last_not_of(" \n"); last != std::string_view::npos) {
            message.append("\n").append(log.substr(0, last + 1));
        }
        return Error(error.kind(), std::move(message), error.vendor_code());
    }

private:
    void add(CUjit_option key, std::uintptr_t value) {
        keys_.push_back(key);
        values_.push_back(reinterpret_cast<void*>(value));
    }

    const Api& api_;
    std::vector<char> log_ = std::vector<char>(16384);
    std::vector<CUjit_option> keys_;
    std::vector<void*> values_;
};

} // namespace

Result<CUmodule> load_module(const Api& api, std::span<const std::byte> image,
                             const CompilerOptions& options) {
    Compilation jit(api, options);
    CUmodule module = nullptr;
    ACCEL_TRY(jit.explain(
        api(api.load_module, &module, image.data(), jit.count(), jit.keys(), jit.values()), image));
    return module;
}

Result<std::vector<std::byte>> link_cubin(const Api& api, std::span<const LinkerInput> inputs,
                                          const CompilerOptions& options) {
    Compilation jit(api, options);
    CUlinkState state = nullptr;
    ACCEL_TRY(api(api.begin_link, jit.count(), jit.keys(), jit.values(), &state));
    const std::unique_ptr<CUlinkState_st, decltype(&::cuLinkDestroy)> owner(
        state, api.destroy_link.function);

    for (const LinkerInput& input : inputs) {
        // The driver only reads the data, though its parameter is not const.
        auto* data = const_cast<std::byte*>(input.bytes.data());
        const CUjitInputType type = input.is_ptx ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_CUBIN;
        ACCEL_TRY(jit.explain(api(api.add_to_link, state, type, data, input.bytes.size(),
                                  input.name.c_str(), 0U, nullptr, nullptr),
                              input.bytes));
    }
    void* cubin = nullptr;
    std::size_t size = 0;
    if (auto linked = jit.explain(api(api.complete_link, state, &cubin, &size)); !linked) {
        // An undefined or repeated symbol has no code of its own, but it has a log.
        const Error& error = linked.error();
        const bool in_the_code = error.vendor_code() == CUDA_ERROR_NOT_FOUND ||
                                 (error.vendor_code() == CUDA_ERROR_UNKNOWN && jit.has_log());
        return in_the_code ? Error(ErrorKind::invalid_image, error.message(), error.vendor_code())
                           : error;
    }
    const auto* first = static_cast<const std::byte*>(cubin);
    return std::vector<std::byte>(first, first + size);
}

} // namespace accel::detail::cuda
