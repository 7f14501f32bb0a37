// Launches each generated kernel with spans that are just long enough, one element too short,
// unaligned or overlapping, and holds the outcome against the same function as plain host code.
#include "edge_kernels.hpp"
#include "forms.hpp"

#include <cstdio>
#include <map>
#include <optional>
#include <random>

namespace edges {
namespace {

using accel::Dim3;

constexpr std::size_t longest = 6000;
/// Elements on either side of each span, which have to stay as they are.
constexpr std::size_t margin = 32;
enum Spans : std::size_t { a, b, table, own, out, span_count };

struct HostThread {
    Dim3 block;
    Dim3 thread;
    Dim3 size;

    [[nodiscard]] unsigned x() const { return block.x * size.x + thread.x; }
    [[nodiscard]] unsigned y() const { return block.y * size.y + thread.y; }
    [[nodiscard]] unsigned z() const { return block.z * size.z + thread.z; }
    [[nodiscard]] std::uint64_t index() const { return x(); }
    [[nodiscard]] unsigned rank() const {
        return (thread.z * size.y + thread.y) * size.x + thread.x;
    }
};

/// All that differs between the launches of a kernel.
struct Launch {
    Dim3 grid;
    Dim3 block;
    /// For a launch of Threads, and else 0.
    unsigned count = 0;
    long n = 0;
    long m = 0;
    std::array<std::size_t, span_count> sizes{};
    std::array<std::size_t, span_count> offsets{};
    bool is_in_place = false;

    [[nodiscard]] std::vector<HostThread> threads() const {
        std::vector<HostThread> all;
        for (unsigned z = 0; z < grid.z * block.z; ++z) {
            for (unsigned y = 0; y < grid.y * block.y; ++y) {
                for (unsigned x = 0; x < (count != 0 ? count : grid.x * block.x); ++x) {
                    all.push_back({{x / block.x, y / block.y, z / block.z},
                                   {x % block.x, y % block.y, z % block.z},
                                   block});
                }
            }
        }
        return all;
    }
};

std::string text_of(Dim3 at) {
    return "(" + std::to_string(at.x) + ", " + std::to_string(at.y) + ", " + std::to_string(at.z) +
           ")";
}

/// How many launches took each form, and how many failed as they should.
using Tally = std::map<std::string, int>;

template <class Case>
class Trial {
public:
    using T = typename Case::T;
    using E = typename Case::E;
    static constexpr std::size_t room = longest + 3 * margin;

    Trial(const char* name, std::mt19937_64& random, Tally& tally)
        : name_(name), random_(random), tally_(tally) {
        std::ranges::generate(elements_, [&] { return static_cast<E>(random_()); });
        std::ranges::generate(table_, [&] { return static_cast<int>(below(50)); });
    }

    /// Returns whether every launch did what the host does.
    bool run() {
        const Launch valid = at_the_edge(random_launch());
        bool agrees = check(valid);
        for (std::size_t span = 0; span < span_count; ++span) {
            Launch other = valid;
            if (other.sizes.at(span)-- != 0) {
                agrees &= check(other);
            }
        }
        Launch unaligned = valid;
        unaligned.offsets.at(below(span_count)) += 1 + below(3);
        Launch in_place = valid;
        in_place.is_in_place = true;
        agrees &= check(unaligned) && check(in_place);
        table_.at(margin + below(valid.sizes[table] + 1)) = below(2) == 0 ? -1 : 5000;
        return agrees && check(valid);
    }

private:
    unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }

    Launch random_launch() {
        Launch launch;
        constexpr bool has_y = Case::dimensions >= 2;
        constexpr bool has_z = Case::dimensions == 3;
        launch.block = {1 + below(has_y ? 8 : 70), 1 + below(has_y ? 4 : 1),
                        1 + below(has_z ? 3 : 1)};
        launch.grid = {1 + below(3), 1 + below(has_y ? 7 : 1), 1 + below(has_z ? 7 : 1)};
        if (!has_y && below(2) == 0) {
            // In blocks of 256, or in one.
            launch.count = 1 + below(600);
            launch.block = {256};
            launch.grid = {(launch.count + 255) / 256};
        }
        launch.m = below(2) == 0 ? 4 * below(4) : below(14);
        launch.n = below(2) == 0 ? 4 * below(20) : below(80);
        // Only unsigned arithmetic may overflow.
        if (below(8) == 0) {
            launch.n =
                std::is_signed_v<T> ? -launch.n : static_cast<long>(T(-1) >> below(2)) - below(9);
        }
        launch.offsets.fill(margin);
        return launch;
    }

    /// Shortens each span for as long as no thread fails.
    Launch at_the_edge(Launch launch) {
        launch.sizes.fill(longest);
        for (std::size_t& size : launch.sizes) {
            std::size_t too_short = 0;
            for (std::size_t enough = size; too_short < enough; size = enough) {
                size = (too_short + enough) / 2;
                if (on_host(launch)) {
                    enough = size;
                } else {
                    too_short = size + 1;
                }
            }
        }
        return launch;
    }

    Arguments<T, E> arguments(const Launch& launch, E* elements, const int* numbers) const {
        const auto span = [&](std::size_t which) {
            const std::size_t place = which == own && launch.is_in_place ? out : which;
            return accel::Span<E>(elements + place * room + launch.offsets.at(place),
                                  launch.sizes.at(which));
        };
        return {span(a),
                span(b),
                {numbers + launch.offsets[table], launch.sizes[table]},
                span(own),
                span(out),
                static_cast<T>(launch.n),
                static_cast<T>(launch.m),
                static_cast<int>(launch.grid.x * launch.block.x),
                static_cast<int>(launch.grid.y * launch.block.y)};
    }

    /// All the elements afterwards, or nothing if a thread fails.
    [[nodiscard]] std::optional<std::vector<E>> on_host(const Launch& launch) const try {
        std::vector<E> elements = elements_;
        const auto given = arguments(launch, elements.data(), table_.data());
        for (const HostThread& thread : launch.threads()) {
            Case::body(thread, given);
        }
        return elements;
    } catch (const accel::Exception&) {
        return {};
    }

    /// Whether the thread that the message names fails at that line, with that index and size.
    [[nodiscard]] bool is_true(const std::string& message, const Launch& launch) const {
        for (const HostThread& thread : launch.threads()) {
            const std::string who =
                " in block " + text_of(thread.block) + ", thread " + text_of(thread.thread);
            const std::size_t at = message.find(who);
            if (at == std::string::npos) {
                continue;
            }
            try {
                std::vector<E> elements = elements_;
                Case::body(thread, arguments(launch, elements.data(), table_.data()));
            } catch (const accel::Exception& failure) {
                const std::size_t line = message.rfind(':', at);
                return std::string_view(failure.what())
                    .ends_with(message.substr(line, at - line) + message.substr(at + who.size()));
            }
        }
        return false;
    }

    [[nodiscard]] bool keeps_the_rest(std::vector<E> got, const Launch& launch) const {
        const auto start = static_cast<std::ptrdiff_t>(out * room + launch.offsets[out]);
        std::copy_n(elements_.begin() + start, launch.sizes[out], got.begin() + start);
        return got == elements_;
    }

    bool check(const Launch& launch) {
        const accel::Device& device = variants::device();
        auto elements = device.upload(elements_).value();
        auto numbers = device.upload(table_).value();
        const auto given = arguments(launch, elements.data(), numbers.data());
        const auto& [grid, block] = std::tie(launch.grid, launch.block);
        const accel::Result<> outcome =
            launch.count != 0
                ? accel::run<on_device<Case>>(device, accel::Threads{launch.count}, given)
                : accel::run<on_device<Case>>(
                      device, accel::Shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}},
                      given);
        const std::vector<E> got = elements.download().value();
        const auto expected = on_host(launch);
        const std::string form = variants::last_form(name_ + ">");
        ++tally_[form.substr(0, form.find(' ')) + (expected ? "" : " failing")];
        if (expected ? outcome && got == *expected
                     : !outcome && is_true(outcome.error().message(), launch) &&
                           keeps_the_rest(got, launch)) {
            return true;
        }
        std::printf("%s of seed %lu took its %s\n    grid %s, block %s, count %u, n %ld, m %ld\n"
                    "    the host %s, and the device: %s\n",
                    name_.c_str(), seed, form.c_str(), text_of(grid).c_str(),
                    text_of(block).c_str(), launch.count, launch.n, launch.m,
                    expected ? "succeeds" : "fails",
                    outcome ? "it succeeds" : outcome.error().message().c_str());
        return false;
    }

    std::string name_;
    std::mt19937_64& random_;
    Tally& tally_;
    std::vector<E> elements_ = std::vector<E>(span_count * room);
    std::vector<int> table_ = std::vector<int>(room);
};

} // namespace
} // namespace edges

int main(int count, char** arguments) try {
    using namespace edges;
    const bool is_emulated = variants::device().name().find("emulated") != std::string::npos;
    const int rounds = count > 1 ? std::stoi(arguments[1]) : is_emulated ? 4 : 12;
    std::mt19937_64 random(seed);
    Tally tally;
    int failures = 0;
    for_each_case([&]<class Case>(Case, const char* name) {
        bool agrees = true;
        for (int round = 0; agrees && round < rounds; ++round) {
            agrees = Trial<Case>(name, random, tally).run();
        }
        failures += agrees ? 0 : 1;
    });
    for (const auto& [form, launches] : tally) {
        std::printf("%s: %d; ", form.c_str(), launches);
    }
    std::printf("%d kernels differ\n", failures);
    const bool took_variants = tally["lean"] > 0 && tally["wide"] > 0 && tally["lean failing"] > 0;
    return failures == 0 && (took_variants || !variants::is_gpu()) ? 0 : 1;
} catch (const std::exception& error) {
    std::printf("error: %s\n", error.what());
    return 1;
}
