#include "steps.hpp"

#include "base/errors.hpp"
#include "plain_kernels.hpp"
#include "service_kernels.hpp"

#include <accel/accel.hpp>

#include <algorithm>
#include <chrono>

namespace accel::tool {
namespace {

using detail::to_text;

template <class... Args>
Error wrong(fmt::format_string<Args...> format, Args&&... args) {
    return {ErrorKind::driver, "wrong result: " + to_text(format, std::forward<Args>(args)...)};
}

template <class Function>
std::vector<int> tabulate(int count, Function function) {
    std::vector<int> values;
    values.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) {
        values.push_back(function(i));
    }
    return values;
}

Result<Buffer<int>> counting(const Device& device, int count) {
    return device.upload(tabulate(count, [](int i) { return i; }));
}

template <class Function>
Result<> expect_each(const Buffer<int>& buffer, Function expected) {
    ACCEL_TRY(const auto values, buffer.download());
    for (int i = 0; const int value : values) {
        if (value != expected(i)) {
            return wrong("element {} of {} is {}, and not {}", i, values.size(), value,
                         expected(i));
        }
        ++i;
    }
    return success();
}

Result<std::string> test_add(const Device& device) {
    constexpr int count = 100'003;
    ACCEL_TRY(const auto a, counting(device, count));
    ACCEL_TRY(const auto b, device.upload(tabulate(count, [](int i) { return 7 - 3 * i; })));
    ACCEL_TRY(auto sums, device.allocate<int>(count));
    ACCEL_TRY(run<kernels::add>(device, Threads{count}, a, b, sums));
    ACCEL_TRY(expect_each(sums, [](int i) { return 7 - 2 * i; }));
    return to_text("{} sums", count);
}

Result<std::string> test_print(const Device& device) {
    constexpr int count = 1000;
    const auto text = std::make_shared<std::string>("\n");
    ACCEL_TRY(device.set_print_sink([text](std::string_view piece) { *text += piece; }));
    ACCEL_TRY(run<kernels::greet>(device, Threads{count}));
    for (int i = 0; i < count; ++i) {
        if (text->find(to_text("\nthread {} of many, 0.5\n", i)) == std::string::npos) {
            return wrong("the line of thread {} is missing or damaged", i);
        }
    }
    if (const auto lines = std::ranges::count(*text, '\n') - 1; lines != count) {
        return wrong("{} lines arrived from {} threads", lines, count);
    }
    return to_text("{} whole lines", count);
}

Result<std::string> test_heap(const Device& device) {
    constexpr int count = 256;
    ACCEL_TRY(auto sums, device.allocate<int>(count));
    ACCEL_TRY(run<kernels::sum_on_heap>(device, Threads{count}, sums));
    ACCEL_TRY(expect_each(sums, [](int i) { return i * (i + 1) / 2; }));
    return to_text("a growing std::vector in each of {} threads", count);
}

Result<std::string> test_panic(const Device& device) {
    ACCEL_TRY(auto values, counting(device, 100));
    const Result<> overrun = run<kernels::double_and_add>(device, Threads{101}, values, 0);
    if (overrun) {
        return wrong("an index out of range was not reported");
    }
    const Error& error = overrun.error();
    if (error.kind() != ErrorKind::panic ||
        error.message().find("index 100") == std::string::npos) {
        return detail::prefixed("expected a panic about index 100", error);
    }
    ACCEL_TRY(fill(values, 1));
    ACCEL_TRY(run<kernels::double_and_add>(device, Threads{100}, values, 1));
    ACCEL_TRY(expect_each(values, [](int) { return 3; }));
    return std::string("a bad index is reported, and the device goes on");
}

Result<std::string> test_host_calls(const Device& device) {
    constexpr int count = 256;
    const auto square = [](int i) { return i * i; };
    ACCEL_TRY(auto answers, device.allocate<int>(count));
    ACCEL_TRY(run<kernels::ask_host>(device, Threads{count}, answers, square));
    ACCEL_TRY(expect_each(answers, square));
    return to_text("{} calls answered", count);
}

Result<std::string> test_atomics(const Device& device) {
    constexpr std::uint64_t count = 1 << 16;
    constexpr std::uint64_t sum = count * (count - 1) / 2 << 24;
    ACCEL_TRY(auto tallies, device.allocate<kernels::Tally>(1));
    ACCEL_TRY(run<kernels::tally>(device, Threads{count}, tallies));
    ACCEL_TRY(const auto seen, tallies.download());
    const kernels::Tally& got = seen.front();
    if (got.sum != sum || got.greatest != count - 1 || got.bits != ~0U || 2 * got.halves != count) {
        return wrong("add, max, or and a float's add gave {}, {}, {:#x} and {}, and not {}, {}, "
                     "0xffffffff and {}",
                     got.sum, got.greatest, got.bits, got.halves, sum, count - 1, count / 2);
    }
    return to_text("four operations from each of {} threads", count);
}

Result<std::string> test_barriers(const Device& device) {
    constexpr int blocks = 64;
    constexpr int last = kernels::block_threads - 1;
    ACCEL_TRY(auto values, counting(device, blocks * (last + 1)));
    const Shape shape{Grid{blocks}, Block{kernels::block_threads}};
    ACCEL_TRY(run<kernels::reverse_and_swap>(device, shape, values));
    ACCEL_TRY(expect_each(values, [](int i) { return i ^ last ^ 1; }));
    return to_text("shared memory and a shuffle in {} blocks of {}", blocks, last + 1);
}

Result<std::string> test_graph(const Device& device) {
    constexpr int count = 1000;
    ACCEL_TRY(auto scratch, device.allocate<int>(count));
    ACCEL_TRY(auto values, counting(device, count));
    // Each replay adds 13. Some drivers are not given a graph that fills, so the second does not.
    for (const bool fills : {true, false}) {
        ACCEL_TRY(const Graph graph, Graph::record(device, [&](Stream& stream) -> Result<> {
                      if (fills) {
                          ACCEL_TRY(fill(stream, scratch, 5));
                          ACCEL_TRY(
                              launch<kernels::double_and_add>(stream, Threads{count}, scratch, 3));
                      }
                      return launch<kernels::add>(stream, Threads{count}, scratch, values, values);
                  }));
        for (int replay = 0; replay < 3; ++replay) {
            ACCEL_TRY(graph.run());
        }
    }
    ACCEL_TRY(expect_each(values, [](int i) { return i + 6 * 13; }));
    return std::string("two graphs, replayed three times each");
}

/// The best of a few runs of a kernel that copies, in seconds.
Result<double> time_copy(const Device& device, std::size_t count) {
    constexpr kernels::Quad pattern{0x0123456789abcdef, 0xfedcba9876543210};
    ACCEL_TRY(auto from, device.allocate<kernels::Quad>(count, uninitialized));
    ACCEL_TRY(auto to, device.allocate<kernels::Quad>(count));
    ACCEL_TRY(fill(from, pattern));
    std::chrono::duration<double> best = std::chrono::hours(1);
    for (int round = 0; round < 4; ++round) {
        const auto start = std::chrono::steady_clock::now();
        ACCEL_TRY(run<kernels::copy_quads>(device, Threads{count}, from, to));
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    ACCEL_TRY(const auto tail, to.view(count - 1024, 1024));
    ACCEL_TRY(const auto copied, tail.download());
    if (!std::ranges::all_of(copied, [&](const kernels::Quad& quad) {
            return quad.low == pattern.low && quad.high == pattern.high;
        })) {
        return wrong("the end of a copy of {} differs", detail::size_text(count * sizeof pattern));
    }
    return best.count();
}

Result<std::string> test_bandwidth(const Device& device) {
    ACCEL_TRY(const auto usage, device.memory_usage());
    // Past a GPU's caches if there is room, but a slow device stops at a size that it copies soon.
    const std::size_t most = std::min<std::size_t>(1 << 30, usage.free / 4);
    for (std::size_t bytes = 1 << 20;; bytes *= 4) {
        ACCEL_TRY(const double seconds, time_copy(device, bytes / sizeof(kernels::Quad)));
        if (seconds > 0.005 || 4 * bytes > most) {
            return to_text("{:.4g} GB/s read and written, by a kernel that copies {}",
                           2e-9 * static_cast<double>(bytes) / seconds, detail::size_text(bytes));
        }
        ACCEL_TRY(device.trim());
    }
}

constexpr Step all_steps[] = {
    {"add", test_add},           {"print", test_print},           {"heap", test_heap},
    {"panic", test_panic},       {"host calls", test_host_calls}, {"atomics", test_atomics},
    {"barriers", test_barriers}, {"graph", test_graph},           {"bandwidth", test_bandwidth},
};

} // namespace

std::span<const Step> device_steps() { return all_steps; }

} // namespace accel::tool
