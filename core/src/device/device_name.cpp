#include "device/device_name.hpp"

#include "base/errors.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace accel {
namespace {

/// In the order of the enumerators of Backend.
constexpr std::array backend_names{"cuda", "hip", "cpu"};

} // namespace

const char* to_string(Backend backend) noexcept {
    const auto index = static_cast<std::size_t>(backend);
    return index < backend_names.size() ? backend_names[index] : "unknown";
}

namespace detail {

Result<DeviceName> parse_device_name(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(space)));
    text = text.substr(0, text.find_last_not_of(space) + 1);

    const std::string_view word = text.substr(0, text.find(':'));
    const auto same_letter = [](char typed, char wanted) { return (typed | 0x20) == wanted; };
    for (std::size_t index = 0; index < backend_names.size(); ++index) {
        const auto backend = static_cast<Backend>(index);
        if (!std::ranges::equal(word, std::string_view(to_string(backend)), same_letter)) {
            continue;
        }
        DeviceName name{backend, 0};
        if (word.size() == text.size()) {
            return name;
        }
        const char* const end = text.data() + text.size();
        const auto parsed = std::from_chars(text.data() + word.size() + 1, end, name.ordinal);
        if (parsed.ec == std::errc{} && parsed.ptr == end && name.ordinal >= 0) {
            return name;
        }
    }
    return fail(ErrorKind::invalid_argument,
                "'{}' is not a device: write cuda, hip or cpu, with a number if you like, as in "
                "cuda:1",
                text.substr(0, 80));
}

} // namespace detail
} // namespace accel
