// Measures accel beside the vendor's way of doing the same work.
#include "runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace bench {
namespace {

constexpr const char* usage =
    R"(usage: accel-bench [--json] [--sweep] [--once] [--size BYTES] [ROW...]

  --json        print the results as JSON, and the table on the standard error
  --sweep       copies and algorithms from 4 KiB up, and ten times the printed lines
  --once        check the workloads' results, but time each only once
  --size BYTES  of each array, from 4096 to 4294967296 (default 1 GiB; in a sweep, up to 4 GiB)
  --list        print the rows' names
  ROW           run only these; "scan" also selects "scan/4KiB" and the like

The exit status is 1 if a row fails, 77 if none could run, and 0 whatever the speeds.
)";

struct Options {
    Settings settings;
    bool json = false;
    bool list = false;
    bool help = false;
    std::vector<std::string> names;
};

std::size_t parse_size(const std::string& text) {
    std::size_t bytes = 0;
    const char* end = text.data() + text.size();
    const bool whole = std::from_chars(text.data(), end, bytes).ptr == end;
    require(whole && bytes >= 4096 && bytes <= std::size_t{4} << 30,
            "--size takes a number of bytes from 4096 to 4294967296");
    return bytes;
}

Options parse(const std::vector<std::string>& words) {
    Options options;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        if (word == "--json") {
            options.json = true;
        } else if (word == "--sweep") {
            options.settings.sweep = true;
        } else if (word == "--once") {
            options.settings.once = true;
        } else if (word == "--list") {
            options.list = true;
        } else if (word == "--help" || word == "-h") {
            options.help = true;
        } else if (word == "--size") {
            ++i;
            options.settings.bytes = parse_size(i < words.size() ? words[i] : "");
        } else {
            require(!word.starts_with('-'), "there is no option " + word + "; try --help");
            options.names.push_back(word);
        }
    }
    if (options.settings.bytes == 0) {
        options.settings.bytes = std::size_t{options.settings.sweep ? 4U : 1U} << 30;
    }
    return options;
}

std::vector<Group> all_groups(const Settings& settings) {
#if BENCH_HAS_CUDA
    if (settings.sweep) {
        return {bandwidth_rows(settings), print_rows(settings)};
    }
    return {call_rows(),
            bandwidth_rows(settings),
            print_rows(settings),
            heap_rows(),
            process_rows(),
            gpu_workload_rows(settings),
            by_value_rows(settings),
            ported_rows(settings),
            fast_math_rows(settings),
            hardware_rows(settings),
            lambda_rows(),
            sorting_rows(settings),
            cpu_rows(settings),
            cpu_workload_rows(settings),
            pocl_rows()};
#else
    std::fputs("This build has no GPU rows: they need the CUDA backend and nvcc.\n", stderr);
    if (settings.sweep) {
        return {};
    }
    return {cpu_rows(settings), cpu_workload_rows(settings), pocl_rows()};
#endif
}

void keep_only(const std::vector<std::string>& names, std::vector<Group>& groups) {
    std::vector<std::string> unmatched = names;
    for (Group& group : groups) {
        std::erase_if(group, [&](const Row& row) {
            const auto selects = [&](const std::string& name) {
                return row.name == name || row.name.starts_with(name + '/');
            };
            std::erase_if(unmatched, selects);
            return std::ranges::none_of(names, selects);
        });
    }
    require(unmatched.empty(),
            fmt::format("there is no row {}; try --list", fmt::join(unmatched, ", ")));
}

int run(const Options& options) {
    if (options.help) {
        std::fputs(usage, stdout);
        return 0;
    }
    std::vector<Group> groups = all_groups(options.settings);
    if (!options.names.empty()) {
        keep_only(options.names, groups);
    }
    if (options.list) {
        for (const Group& group : groups) {
            for (const Row& row : group) {
                std::puts(row.name.c_str());
            }
        }
        return 0;
    }
    const Outcome outcome = run_groups(groups, options.json ? stderr : stdout);
    if (options.json) {
        fmt::print("[\n  {}\n]\n", fmt::join(outcome.json, ",\n  "));
    }
    return outcome.failures != 0 ? 1 : outcome.json.empty() ? 77 : 0;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    const std::vector<std::string> words(argv + 1, argv + argc);
#if BENCH_HAS_CUDA
    if (words.size() == 2 && words[0] == "--first-kernel") {
        fmt::print("{}\n", bench::seconds_to_first_kernel(words[1]));
        return 0;
    }
#endif
    return bench::run(bench::parse(words));
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
