// Running out of memory: of the host's under a limit on the address space, and of a real GPU's.
#include "process.hpp"

#include "kernels/heap.hpp"
#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <sys/resource.h>

namespace conformance {
namespace {

/// Lets the process map only this much more.
void limit_address_space(std::size_t room) {
    rlimit limit{};
    require(getrlimit(RLIMIT_AS, &limit) == 0, "the limit cannot be read");
    limit.rlim_cur = process_size().mapped + room;
    require(setrlimit(RLIMIT_AS, &limit) == 0, "the limit cannot be set");
}

void exhaust_with_small_buffers(const Device& chosen) {
    run<kernels::iota>(chosen, Threads{8}, chosen.allocate<int>(8).value(), 0).value();
    std::vector<Buffer<char>> buffers;
    buffers.reserve(10'000);
    limit_address_space(32 * mebibyte);
    for (;;) {
        auto buffer = chosen.allocate<char>(16 << 10, uninitialized);
        if (!buffer) {
            require(buffer.error().kind() == ErrorKind::out_of_memory, "the error is another");
            break;
        }
        require(buffers.size() < buffers.capacity(), "the limit has no effect");
        buffers.push_back(std::move(buffer).value());
    }
    buffers.clear();
    for (int i = 0; i < 8; ++i) {
        buffers.push_back(chosen.allocate<char>(mebibyte).value());
    }
}

void exhaust_with_unfinished_lines(const Device& chosen) {
    constexpr u32 threads = 3'000'000;
    constexpr u32 width = 24;
    static std::size_t printed = 0;
    chosen.set_print_sink([](std::string_view text) { printed += text.size(); }).value();
    // This starts the threads, whose stacks would not fit under the limit.
    run<kernels::print_unfinished>(chosen, Threads{10'000}, width).value();
    printed = 0;
    limit_address_space(16 * mebibyte);
    const Result<> result = run<kernels::print_unfinished>(chosen, Threads{threads}, width);
    require(result ? printed == std::size_t{threads} * width
                   : result.error().kind() == ErrorKind::out_of_memory,
            "text was lost, and the error does not say why");
    printed = 0;
    run<kernels::print_unfinished>(chosen, Threads{2}, width).value();
    require(printed == 2 * width, "the next launch's text is wrong");
}

const Scenario exhaustion_scenarios[] = {{"small-buffers", exhaust_with_small_buffers},
                                         {"unfinished-lines", exhaust_with_unfinished_lines}};

void check_survives_limit(const char* scenario) {
    if (skipped(machine() != Machine::cpu, "only the CPU's memory is the process's own") ||
        skipped(is_sanitized(), "a sanitizer cannot run under a limit on the address space")) {
        return;
    }
    // Each further arena of malloc maps room that the limit would not count.
    CHECK(spawn(scenario, {"MALLOC_ARENA_MAX=1"}).status == 0);
}

TEST_CASE("exhaustion: the cache is given back when the host has no memory at all") {
    check_survives_limit("small-buffers");
}

TEST_CASE("exhaustion: unfinished lines that the host cannot hold do not end the process") {
    check_survives_limit("unfinished-lines");
}

/// Leaves all of the device's free memory in the cache.
void fill_the_cache() {
    std::vector<Buffer<char>> buffers;
    for (std::size_t bytes = device().info().memory / 2; bytes >= 4096;) {
        if (auto buffer = device().allocate<char>(bytes, uninitialized)) {
            buffers.push_back(std::move(buffer).value());
        } else {
            refused(buffer, ErrorKind::out_of_memory);
            bytes /= 2;
        }
    }
    buffers.clear();
    REQUIRE(must(device().memory_usage()).free < 64 * mebibyte);
}

TEST_CASE("exhaustion: whatever needs the memory that the cache holds gets it") {
    if (skipped(machine() != Machine::gpu, "only a real GPU's driver needs memory of its own") ||
        skipped(is_under_compute_sanitizer(), "compute-sanitizer needs the device's memory too") ||
        ran_in_new_process()) {
        return;
    }
    auto out = must(device().allocate<double>(8, uninitialized));
    fill_the_cache();
    std::vector<Stream> streams;
    streams.reserve(200);
    for (int i = 0; i < 200; ++i) {
        streams.push_back(new_stream());
    }

    fill_the_cache();
    must(run<kernels::increment<double>>(device(), Threads{8}, out, 1));
    fill_the_cache();
    must(run<kernels::evaluate<kernels::use_random>>(device(), Threads{8}, out));
    CHECK(contents(out)[7] == doctest::Approx(kernels::use_random(7)));

    if (device().info().capabilities.stack_size) {
        fill_the_cache();
        must(device().set_stack_size(12 << 10));
    }
    if (device().info().backend == Backend::cuda) {
        constexpr std::string_view with_large_global = R"(
            .version 7.0
            .target sm_75
            .address_size 64
            .visible .global .align 4 .b8 table[134217728];
            .visible .entry nothing() { ret; })";
        fill_the_cache();
        const Module loaded = must(Module::load(device(), with_large_global));
        CHECK(must(loaded.global<char>("table")).size() == 128 * mebibyte);
    }
}

} // namespace
} // namespace conformance
