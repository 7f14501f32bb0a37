// Which code runs on which device, by the CUDA programming guide and LLVM's AMDGPUUsage.
#include "code/image/image.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace accel::detail {
namespace {

/// "sm_100f" is {100, 'f'}.
struct Sm {
    int number = 0;
    char suffix = '\0';
};

constexpr int max_sm = 9999;

std::optional<Sm> to_sm(std::string_view name) {
    if (!name.starts_with("sm_")) {
        return std::nullopt;
    }
    name.remove_prefix(3);
    Sm sm;
    if (name.ends_with('a') || name.ends_with('f')) {
        sm.suffix = name.back();
        name.remove_suffix(1);
    }
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), sm.number);
    if (error != std::errc() || end != name.data() + name.size() || sm.number < 10 ||
        sm.number > max_sm) {
        return std::nullopt;
    }
    return sm;
}

int fit_nvidia(bool machine_code, std::string_view target, std::string_view architecture) {
    const auto code = to_sm(target);
    const auto device = to_sm(architecture);
    if (!code || !device || code->number > device->number) {
        return 0;
    }
    // "a" code runs on its own architecture alone. Machine code and "f" code also run on later
    // ones of the same major version, and plain PTX on all later ones.
    if (code->suffix == 'a' && code->number != device->number) {
        return 0;
    }
    if ((machine_code || code->suffix == 'f') && code->number / 10 != device->number / 10) {
        return 0;
    }
    const int specificity = code->suffix == 'a' ? 2 : code->suffix == 'f' ? 1 : 0;
    return ((machine_code ? max_sm : 0) + code->number) * 3 + specificity;
}

struct GenericTarget {
    std::string_view name;
    /// Separated by colons.
    std::string_view processors;
};

constexpr std::array<GenericTarget, 6> generic_targets{{
    {"gfx9-generic", "gfx900:gfx902:gfx904:gfx906:gfx909:gfx90c"},
    {"gfx9-4-generic", "gfx940:gfx941:gfx942:gfx950"},
    {"gfx10-1-generic", "gfx1010:gfx1011:gfx1012:gfx1013"},
    {"gfx10-3-generic", "gfx1030:gfx1031:gfx1032:gfx1033:gfx1034:gfx1035:gfx1036"},
    {"gfx11-generic", "gfx1100:gfx1101:gfx1102:gfx1103:gfx1150:gfx1151:gfx1152:gfx1153"},
    {"gfx12-generic", "gfx1200:gfx1201"},
}};

/// Removes and returns the text before the first colon.
std::string_view take_field(std::string_view& list) {
    const auto field = list.substr(0, list.find(':'));
    list.remove_prefix(std::min(field.size() + 1, list.size()));
    return field;
}

bool has_field(std::string_view list, std::string_view field) {
    while (!list.empty()) {
        if (take_field(list) == field) {
            return true;
        }
    }
    return false;
}

int fit_amd(std::string_view target, std::string_view architecture) {
    const auto built_for = take_field(target);
    const auto processor = take_field(architecture);
    const bool generic =
        std::any_of(generic_targets.begin(), generic_targets.end(), [&](const auto& each) {
            return each.name == built_for && has_field(each.processors, processor);
        });
    if (processor.empty() || (built_for != processor && !generic)) {
        return 0;
    }
    // A feature that the code states must be the device's. One that it omits matches both.
    int score = generic ? 1 : 100;
    for (; !target.empty(); ++score) {
        if (!has_field(architecture, take_field(target))) {
            return 0;
        }
    }
    return score;
}

} // namespace

int fit(ImageFormat format, std::string_view target, std::string_view architecture) {
    if (format == ImageFormat::code_object) {
        return architecture.starts_with("gfx") ? fit_amd(target, architecture) : 0;
    }
    return fit_nvidia(format == ImageFormat::cubin, target, architecture);
}

} // namespace accel::detail
