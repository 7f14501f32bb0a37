#include "forms.hpp"

#include <cstdio>
#include <cstdlib>

namespace variants {
namespace {

/// What accel has written to `stderr`. Sanitizers and drivers still reach the real one.
char* written = nullptr;
std::size_t written_bytes = 0;

} // namespace

const accel::Device& device() {
    static const accel::Device opened = [] {
        setenv("ACCEL_VARIANTS", "eager,report", 1);
        auto result = accel::Device::open();
        if (!result && result.error().kind() == accel::ErrorKind::no_device) {
            std::printf("skipped: %s\n", result.error().message().c_str());
            std::exit(77);
        }
        stderr = open_memstream(&written, &written_bytes);
        return result.value();
    }();
    return opened;
}

std::string last_form(std::string_view kernel) {
    std::fflush(stderr);
    const std::string_view report(written, written_bytes);
    const std::string start = std::string(kernel) + " takes its ";
    const std::size_t at = report.rfind(start);
    if (at == std::string_view::npos) {
        return "none";
    }
    const std::string_view rest = report.substr(at + start.size());
    return std::string(rest.substr(0, rest.find('\n')));
}

} // namespace variants
