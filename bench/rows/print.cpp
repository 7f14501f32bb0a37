// Printing from kernels to a file.
#include "../service_kernels.hpp"
#include "gpu.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <fstream>
#include <sys/resource.h>
#include <unistd.h>

namespace bench {
namespace {

constexpr std::size_t lines = 1 << 20;
constexpr double mebibyte = 1 << 20;

/// Points the standard output at a temporary file while it lives.
class Capture {
public:
    Capture() {
        std::fflush(stdout);
        require(file_ != nullptr && dup2(fileno(file_), STDOUT_FILENO) >= 0,
                "cannot create a temporary file");
    }
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;
    ~Capture() {
        std::fflush(stdout);
        dup2(original_, STDOUT_FILENO);
        close(original_);
        std::fclose(file_);
    }

    /// Whether each of `count` threads wrote its line once, and there is nothing else.
    [[nodiscard]] bool has_lines(std::size_t count) const {
        require(std::fseek(file_, 0, SEEK_SET) == 0, "cannot read the temporary file");
        std::vector<bool> seen(count);
        std::size_t total = 0;
        for (char line[128]; std::fgets(line, sizeof line, file_) != nullptr; ++total) {
            const std::size_t thread = thread_of(line);
            if (thread >= count || seen[thread]) {
                return false;
            }
            seen[thread] = true;
        }
        return total == count;
    }

private:
    /// SIZE_MAX unless the line is "thread N value N/2".
    static std::size_t thread_of(std::string_view line) {
        const auto read = [&](std::string_view label, auto& number) {
            if (!line.starts_with(label)) {
                return false;
            }
            const auto parsed =
                std::from_chars(line.data() + label.size(), line.data() + line.size(), number);
            line.remove_prefix(static_cast<std::size_t>(parsed.ptr - line.data()));
            return parsed.ec == std::errc{};
        };
        std::size_t thread = 0;
        double value = 0;
        const bool whole = read("thread ", thread) && read(" value ", value) && line == "\n";
        return whole && 2 * value == static_cast<double>(thread) ? thread : SIZE_MAX;
    }

    std::FILE* file_ = std::tmpfile();
    int original_ = dup(STDOUT_FILENO);
};

/// Times `print(count)` into a fresh file, and checks the file every time.
Sample printing(const char* side, void (*print)(std::size_t), std::size_t count) {
    return [=] {
        const Capture capture;
        const double seconds = seconds_of([&] {
            print(count);
            std::fflush(stdout);
        });
        require(capture.has_lines(count), std::string(side) + " lost, repeated or broke lines");
        return seconds;
    };
}

void accel_say(std::size_t count) { accel::run<say>(gpu(), accel::Threads{count}).value(); }

/// Asks the driver about the whole address space, so that it takes nothing on accel's word.
double scan_for_pinned_mebibytes() {
    constexpr std::uintptr_t step = 16 << 10;
    std::ifstream maps("/proc/self/maps");
    std::size_t bytes = 0;
    for (std::string line; std::getline(maps, line);) {
        char* rest = nullptr;
        const std::uintptr_t begin = std::strtoull(line.c_str(), &rest, 16);
        const std::uintptr_t end = std::strtoull(rest + 1, &rest, 16);
        const bool writable = std::string_view(rest).starts_with(" rw");
        for (std::uintptr_t at = begin; writable && at < end; at += step) {
            bytes +=
                peer::is_pinned(reinterpret_cast<const void*>(at)) ? std::min(step, end - at) : 0;
        }
    }
    return static_cast<double>(bytes) / mebibyte;
}

/// What accel has pinned, or NaN if the scan overlooks a buffer of known size.
double pinned_mebibytes() {
    constexpr std::size_t probe_mebibytes = 8;
    const double before = scan_for_pinned_mebibytes();
    const auto probe =
        gpu().allocate<std::byte>(probe_mebibytes << 20, accel::Memory::pinned).value();
    return scan_for_pinned_mebibytes() >= before + probe_mebibytes - 1 ? before : NAN;
}

double peak_resident_mebibytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

Comparison println() {
    const Sample ours = printing("accel", accel_say, lines);
    ours();
    // Before the peer pins its FIFO.
    const double pinned = pinned_mebibytes();
    peer::set_printf_fifo(std::size_t{1} << 30);
    Comparison result = compare(ours, printing("the peer", peer::say, lines), 0).milliseconds();
    result.holds = pinned <= 32;
    result.note = fmt::format("{:.1f} MiB pinned, of 32 allowed", pinned);
    return result;
}

/// The peer is accel itself: ten times its time for a tenth of the lines.
Comparison println_tenfold() {
    const Sample few = printing("accel", accel_say, lines);
    const Sample many = printing("accel", accel_say, 10 * lines);
    few();
    const double pinned_for_few = scan_for_pinned_mebibytes();
    const double resident_for_few = peak_resident_mebibytes();
    Comparison result = compare(many, [&] { return 10 * few(); }, 0).milliseconds();
    const double resident = peak_resident_mebibytes();
    const double pinned = pinned_mebibytes();
    result.holds = pinned <= pinned_for_few;
    result.note = fmt::format("pinned {:.1f} -> {:.1f} MiB, peak resident {:.0f} -> {:.0f} MiB",
                              pinned_for_few, pinned, resident_for_few, resident);
    return result;
}

} // namespace

Group print_rows(const Settings& settings) {
    return {settings.sweep ? Row{"println/10x", 0.9, println_tenfold}
                           : Row{"println", 10, println}};
}

} // namespace bench
