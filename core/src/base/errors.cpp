#include "base/errors.hpp"

#include <array>
#include <system_error>

namespace accel::detail {

std::string make_text(fmt::string_view format, fmt::format_args args) {
    return fmt::vformat(format, args);
}

Error make_error(ErrorKind kind, fmt::string_view format, fmt::format_args args) {
    return {kind, make_text(format, args)};
}

Error prefixed(std::string_view context, const Error& error) {
    return {error.kind(), to_text("{}: {}", context, error.message()), error.vendor_code()};
}

Result<> require(bool capability, std::string_view what, const DeviceInfo& device) {
    if (!capability) {
        return fail(ErrorKind::unsupported, "{} is unsupported on {}", what, device.name);
    }
    return success();
}

const Error& host_is_out_of_memory() {
    // Never destroyed, because calls are still made after static destructors have run.
    static const Error& error = *new Error(ErrorKind::out_of_memory, "the host is out of memory");
    return error;
}

Error current_resource_error() {
    try {
        try {
            throw;
        } catch (const std::system_error& error) {
            return fail(ErrorKind::out_of_memory, "the system refused a thread or a lock: {}",
                        error.what());
        }
    } catch (const std::bad_alloc&) {
        return host_is_out_of_memory();
    }
}

std::string current_exception_text() {
    try {
        throw;
    } catch (const std::exception& exception) {
        return exception.what();
    } catch (...) {
        return "an exception that is not a std::exception";
    }
}

std::string size_text(std::uint64_t bytes) {
    static constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024) {
        return to_text("{} B", bytes);
    }
    double size = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; size >= 1024; ++unit) {
        size /= 1024;
    }
    return to_text("{:.4g} {}", size, units.at(unit));
}

} // namespace accel::detail
