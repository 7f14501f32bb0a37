// What the two vendors' tables of entry points have in common.
//
// Each table lists X(member, function, suffix): the library exports `function` as its name followed
// by `suffix`. Functions that the vendors share have the same member in both tables.
#pragma once

#include "base/errors.hpp"
#include "hal/platform.hpp"
#include "shared_library.hpp"

#include <string_view>

// NOLINTNEXTLINE(bugprone-macro-parentheses): declares a member
#define ACCEL_DECLARE_ENTRY(member, name, suffix) EntryPoint<decltype(::name)> member{#name};
// These two fill `api` from `library`.
#define ACCEL_REQUIRE_ENTRY(member, name, suffix) library.require(api.member, #name suffix);
#define ACCEL_FIND_GRAPH_ENTRY(member, name, suffix)                                               \
    library.find(api.member, #name suffix);                                                        \
    api.has_graphs = api.has_graphs && api.member;

namespace accel::detail {

/// What a vendor's code means to the user.
struct Diagnosis {
    ErrorKind kind = ErrorKind::driver;
    /// What to do about it. May be empty.
    std::string_view advice;
};

inline constexpr Diagnosis lost_to_a_fault{
    ErrorKind::device_lost,
    "look for a bad pointer in a kernel (ACCEL_DEVICE=cpu with AddressSanitizer finds it), or for "
    "recursion deeper than Device::set_stack_size allows"};
inline constexpr Diagnosis lost_to_the_watchdog{
    ErrorKind::device_lost, "the display's watchdog ended a kernel that ran too long, so split the "
                            "work into shorter launches, or use a GPU that drives no display"};
inline constexpr Diagnosis lost_to_the_hardware{
    ErrorKind::device_lost, "the GPU's memory or link has failed, so check the system's log"};
inline constexpr Diagnosis lost_to_an_assertion{
    ErrorKind::device_lost, "an assertion failed in a kernel that another compiler built"};

/// "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY (2): out of memory; advice".
/// `name` and `text` are the driver's words for the code, and may be null.
inline Error vendor_error(const char* call, int code, const char* name, const char* text,
                          const Diagnosis& diagnosis) {
    const std::string_view code_name = name != nullptr ? name : "an unknown code";
    std::string message = to_text("{} failed with {} ({})", call, code_name, code);
    if (text != nullptr && text != code_name) {
        message.append(": ").append(text);
    }
    if (!diagnosis.advice.empty()) {
        message.append("; ").append(diagnosis.advice);
    }
    return {diagnosis.kind, std::move(message), code};
}

/// The base of a table, which adds `error(code, call)`.
template <class Api>
struct VendorApi {
    /// Calls an entry point. Both vendors use 0 for success.
    template <class Function, class... Args>
    Result<> operator()(const EntryPoint<Function>& entry, Args... args) const {
        const auto code = entry.function(args...);
        if (code == decltype(code){}) [[likely]] {
            return success();
        }
        return static_cast<const Api&>(*this).error(code, entry.name);
    }

    /// Called when a query has answered that work is not ready. A table may hide it.
    void after_not_ready() const {}

    /// Whether the library has every optional entry point for graphs.
    bool has_graphs = true;
    /// The file that the entry points came from.
    std::string path;
    Version version;

private:
    friend Api;
    VendorApi() = default;
};

/// Reads a device's attributes one after another, and keeps the first error.
template <class Api>
class AttributeReader {
public:
    /// Both vendors name a device by an int.
    AttributeReader(const Api& api, int device) : api_(api), device_(device) {}

    template <class Attribute>
    std::uint32_t operator()(Attribute attribute) {
        int value = 0;
        if (status_) {
            status_ = api_(api_.device_attribute, &value, attribute, device_);
        }
        return static_cast<std::uint32_t>(value);
    }
    [[nodiscard]] Result<> status() const { return status_; }

private:
    const Api& api_;
    int device_;
    Result<> status_ = success();
};

/// Loads a vendor's library and starts it with `start(api)`, which returns the number of devices.
template <class VendorPlatform, class Api>
Result<Platform*> load_vendor_platform(Result<int> (*start)(Api&)) {
    ACCEL_TRY(auto api, Api::load());
    const auto count = start(api);
    if (!count) {
        return prefixed(api.path, count.error());
    }
    // Never destroyed, so that handles in static storage can outlive everything else.
    static auto* const platform = new VendorPlatform(std::move(api), count.value());
    return platform;
}

} // namespace accel::detail
