#include "code/variants.hpp"

#include "base/errors.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <ranges>

namespace accel::detail {

Result<VariantSettings> VariantSettings::from_environment() {
    const char* const setting = std::getenv("ACCEL_VARIANTS");
    const std::string_view text = setting != nullptr ? setting : "";
    VariantSettings settings;
    for (const auto part : std::views::split(text, ',')) {
        const std::string_view word(part.begin(), part.end());
        if (word == "off") {
            settings.is_off = true;
        } else if (word == "eager") {
            settings.is_eager = true;
        } else if (word == "report") {
            settings.reports = true;
        } else if (word != "on") {
            return fail(ErrorKind::invalid_argument,
                        "ACCEL_VARIANTS is '{}': set it to on, off, eager or report, or to several "
                        "of them with commas between",
                        text);
        }
    }
    return settings;
}

bool Variant::has_last_inputs(const LaunchFacts& launch) const {
    const std::vector<Step>& steps = manifest.condition.steps;
    std::size_t at = 0;
    for (; at < steps.size() && steps[at].is_input(); ++at) {
        if (read_input(steps[at], launch) != values_[at]) {
            return false;
        }
    }
    return at != 0;
}

const char* Variant::objection(const Geometry& geometry, const LaunchFacts& launch,
                               bool reaches_host) const {
    if (geometry.threads < fewest_threads_) {
        return "the launch is too small to gain by it";
    }
    if (geometry.block.x * geometry.block.y * geometry.block.z > facts.max_threads_per_block) {
        return "it has too many registers for blocks of this size";
    }
    if (manifest.assumes_constant_memory && reaches_host) {
        return "the host can write to one of the buffers";
    }
    const std::lock_guard lock(lock_);
    if (!has_last_inputs(launch)) {
        unmet_ = find_unmet(manifest.condition, launch, values_);
    }
    return unmet_ != nullptr ? unmet_->otherwise.c_str() : nullptr;
}

Form Variant::form(Dim3 grid) const {
    u32 asked = 0;
    if (manifest.factor != 1) {
        u32& blocks = manifest.axis == 0 ? grid.x : manifest.axis == 1 ? grid.y : grid.z;
        asked = std::exchange(blocks, (blocks - 1) / manifest.factor + 1);
    }
    return {handle, grid, asked, manifest.may_start_early};
}

const Variant* Variants::choose(const std::string& kernel, const Geometry& geometry,
                                const void* arguments, bool reaches_host) const {
    const auto& [grid, block, shared_bytes, threads] = geometry;
    const LaunchFacts launch{
        arguments, {block.x, block.y, block.z, grid.x, grid.y, grid.z, threads, shared_bytes}};
    const Variant* chosen = nullptr;
    std::string reasons;
    for (const Variant& variant : variants_) {
        const char* const objection = variant.objection(geometry, launch, reaches_host);
        if (objection == nullptr) {
            chosen = &variant;
            break;
        }
        if (reports) [[unlikely]] {
            reasons += to_text("; not {}, as {}", variant.manifest.name, objection);
        }
    }
    if (reports) [[unlikely]] {
        report(to_text("accel: {} takes its {} form{}\n", kernel,
                       chosen != nullptr ? chosen->manifest.name : "general", reasons));
    }
    return chosen;
}

void Variants::report(std::string line) const {
    const std::lock_guard lock(report_lock_);
    if (line != last_report_) {
        last_report_ = std::move(line);
        std::fputs(last_report_.c_str(), stderr);
    }
}

} // namespace accel::detail
