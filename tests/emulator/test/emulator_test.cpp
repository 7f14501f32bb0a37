#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "arithmetic.hpp"
#include "emulator.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <future>
#include <iterator>
#include <numeric>
#include <thread>
#include <vector>

namespace {

using accel::Dim3;
using accel::ErrorKind;
using accel::Result;
using accel::testing::Emulator;

const char* checkout() { return std::getenv("ACCEL_AMD_EMULATOR"); }

std::vector<std::byte> read_image(const std::string& target) {
    std::ifstream file(IMAGE_FOLDER "/" + target + ".co", std::ios::binary);
    const std::string text(std::istreambuf_iterator<char>(file), {});
    const auto bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
}

/// An emulator with the test kernels loaded.
struct Device {
    explicit Device(const std::string& target)
        : image(read_image(target)), module(emulator->load(image).value()) {}

    template <class T>
    std::span<T> zeros(std::size_t count) {
        void* memory = emulator->allocate(count * sizeof(T));
        return {static_cast<T*>(std::memset(memory, 0, count * sizeof(T))), count};
    }

    template <class... Args>
    Result<> run(const std::string& kernel, Dim3 grid, Dim3 block, const Args&... args) {
        std::vector<std::byte> parameters;
        (std::ranges::copy(std::as_bytes(std::span(&args, 1)), std::back_inserter(parameters)),
         ...);
        return emulator->run(module, kernel, grid, block, shared_bytes, stack_bytes, parameters);
    }

    std::unique_ptr<Emulator> emulator = Emulator::start(checkout()).value();
    std::vector<std::byte> image;
    std::uint64_t module;
    std::uint32_t shared_bytes = 0;
    std::uint32_t stack_bytes = 1024;
};

void on_every_target(void (*test)(Device&)) {
    for (const std::string target : {"gfx1100-v4", "gfx1100-v5", "gfx1201-v5", "gfx942-v5"}) {
        CAPTURE(target);
        Device device(target);
        test(device);
    }
}

template <class T>
void check_error(const Result<T>& result, ErrorKind kind, const std::string& text) {
    REQUIRE(result.has_error());
    CAPTURE(result.error().message());
    CHECK(result.error().kind() == kind);
    CHECK(result.error().message().find(text) != std::string::npos);
}

template <class T>
bool identical(T a, T b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

} // namespace

TEST_CASE("every thread of a three-dimensional launch gets its parameters") {
    on_every_target([](Device& device) {
        struct Line {
            char slope;
            long long intercept;
        };
        const auto out = device.zeros<long long>(12 * 60);
        device
            .run("number_threads", {2, 3, 2}, {5, 4, 3}, short{-2}, Line{3, 1LL << 40}, out.data())
            .value();
        for (long long i = 0; const long long value : out) {
            REQUIRE(value == (1LL << 40) - 6 * i++);
        }
    });
}

TEST_CASE("kernels recurse, call through relocated pointers and read globals") {
    on_every_target([](Device& device) {
        auto* bias = static_cast<unsigned*>(device.emulator->global(device.module, "bias").value());
        CHECK(*bias == 5);
        *bias = 1000;
        const auto out = device.zeros<unsigned>(100);
        device.run("call", {}, {100}, out.data()).value();
        constexpr std::array<unsigned, 12> expected{0, 1, 4, 2, 8, 5, 12, 13, 16, 34, 20, 89};
        for (std::size_t i = 0; i < out.size(); ++i) {
            REQUIRE(out[i] == 1000 + expected[i % 12]);
        }
    });
}

TEST_CASE("overflowing the stack is an error") {
    // Version 4 code objects bring a large stack of their own.
    Device device("gfx1100-v5");
    device.stack_bytes = 16;
    const auto out = device.zeros<unsigned>(12);
    check_error(device.run("call", {}, {12}, out.data()), ErrorKind::device_lost, "its stack");
}

TEST_CASE("waves pass a barrier over dynamic shared memory after others have ended") {
    on_every_target([](Device& device) {
        const auto values = device.zeros<unsigned>(128);
        std::iota(values.begin(), values.end(), 0U);
        check_error(device.run("reverse", {}, {256}, values.data(), 128U), ErrorKind::device_lost,
                    "shared memory");
        device.shared_bytes = 512;
        device.run("reverse", {}, {256}, values.data(), 128U).value();
        for (unsigned i = 0; i < 128; ++i) {
            REQUIRE(values[i] == 127 - i);
        }
    });
}

TEST_CASE("values move between lanes and between indexed registers") {
    on_every_target([](Device& device) {
        const auto out = device.zeros<int>(32);
        device.run("exchange_lanes", {}, {32}, out.data()).value();
        for (int i = 0; const int value : out) {
            REQUIRE(value == (i ^ 5) + 100 * (i ^ 3) + 70000);
            ++i;
        }
        std::iota(out.begin(), out.end(), 0);
        device.run("index_registers", {}, {}, out.data(), 5U, 4U).value();
        CHECK(out[0] == 104);
    });
}

TEST_CASE("atomics work on floats and on shared memory") {
    on_every_target([](Device& device) {
        const auto total = device.zeros<float>(1);
        const auto least = device.zeros<int>(1);
        device.run("accumulate", {2}, {100}, total.data(), least.data()).value();
        CHECK(total[0] == 200 * 50.0F);
        CHECK(least[0] == -90);
    });
}

TEST_CASE("arithmetic matches the host at the ends of the range") {
    on_every_target([](Device& device) {
        constexpr std::array edges{0.0,   -0.0,   1.0,   -3.0,    0.1,      1e-44,      3e-39,
                                   2e-33, 7e20,   3e38,  5e-324,  -3e-310,  1e-300,     1e-150,
                                   1e200, -1e308, 1e-38, 1.7e308, HUGE_VAL, double{NAN}};
        constexpr unsigned count = edges.size();
        const auto values = device.zeros<double>(count);
        std::ranges::copy(edges, values.begin());
        const auto out = device.zeros<Arithmetic>(count * count);
        device.run("arithmetic", {count}, {count}, values.data(), out.data()).value();
        for (unsigned i = 0; i < out.size(); ++i) {
            const double x = values[i / count];
            const double y = values[i % count];
            INFO("x = ", x, ", y = ", y);
            const Arithmetic expected = compute(x, y);
            CHECK(identical(out[i].quotient, expected.quotient));
            CHECK(identical(out[i].root, expected.root));
            CHECK(identical(out[i].scaled, expected.scaled));
            CHECK(identical(out[i].narrow_quotient, expected.narrow_quotient));
            CHECK(out[i].integer_quotient == expected.integer_quotient);
            CHECK(out[i].high_product == expected.high_product);
            CHECK(out[i].byte_difference == expected.byte_difference);
            CHECK(out[i].short_product == expected.short_product);
            CHECK(out[i].saturated_sum == expected.saturated_sum);
            CHECK(out[i].kind == expected.kind);
        }
    });
}

TEST_CASE("a kernel waits for the host, and shares a counter and a word with it") {
    on_every_target([](Device& device) {
        constexpr unsigned rounds = 200'000;
        const auto flags = device.zeros<unsigned>(2);
        const auto counter = device.zeros<std::uint64_t>(1);
        const auto bytes = device.zeros<unsigned char>(4);
        auto kernel = std::async(std::launch::async, [&] {
            return device.run("contend", {}, {}, flags.data(), counter.data(), &bytes[0], rounds);
        });
        const auto running = [&] {
            return kernel.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
        };
        while (std::atomic_ref(flags[0]).load() == 0 && running()) {
            std::this_thread::yield();
        }
        CHECK(device.emulator->load(device.image).has_value());
        std::atomic_ref(flags[1]).store(1);

        std::uint64_t added = 0;
        for (; running(); ++added) {
            std::atomic_ref(counter[0]).fetch_add(1);
            std::atomic_ref(bytes[1]).fetch_add(1);
        }
        kernel.get().value();
        CHECK(counter[0] == rounds + added);
        CHECK(bytes[0] == rounds % 256);
        CHECK(bytes[1] == added % 256);
    });
}

TEST_CASE("a trap or a stray address is an error, and the emulator goes on") {
    on_every_target([](Device& device) {
        check_error(device.run("trap", {}, {}), ErrorKind::device_lost, "s_trap");
        int on_host = 0;
        int* valid = device.zeros<int>(64).data();
        int* released = device.zeros<int>(1).data();
        device.emulator->release(released);
        for (int* stray : {&on_host, released, valid + 64, static_cast<int*>(nullptr)}) {
            check_error(device.run("store", {}, {}, stray), ErrorKind::device_lost,
                        fmt::format("at {},", static_cast<void*>(stray)));
        }
        device.run("store", {}, {}, valid).value();
        CHECK(*valid == 1);
    });
}

TEST_CASE("bad requests are refused") {
    check_error(Emulator::start("/no/such/folder"), ErrorKind::no_device, "/no/such/folder");
    Device device("gfx1100-v5");
    Emulator& emulator = *device.emulator;
    check_error(emulator.load({}), ErrorKind::invalid_image, "not a linked amdgcn code object");
    check_error(emulator.load(std::span(device.image).first(200)), ErrorKind::invalid_image,
                "damaged");
    check_error(emulator.global(device.module, "absent"), ErrorKind::invalid_argument, "absent");
    check_error(device.run("absent", {}, {}), ErrorKind::invalid_argument, "no kernel called");
    check_error(device.run("store", {}, {}, 1), ErrorKind::invalid_argument, "takes 8 bytes");
    check_error(device.run("trap", {}, {2048}), ErrorKind::invalid_argument, "1024 threads");
    emulator.unload(device.module);
    check_error(device.run("trap", {}, {}), ErrorKind::invalid_argument, "not loaded");
}

TEST_CASE("released memory is joined and reused") {
    const auto emulator = Emulator::start(checkout()).value();
    constexpr std::size_t gibibyte = std::size_t{1} << 30;
    std::array<void*, 3> blocks{};
    for (void*& block : blocks) {
        block = emulator->allocate(2 * gibibyte + 1);
        REQUIRE(block != nullptr);
        CHECK(reinterpret_cast<std::uintptr_t>(block) % 256 == 0);
    }
    CHECK(emulator->allocate(2 * gibibyte) == nullptr);
    CHECK(emulator->allocate(SIZE_MAX) == nullptr);
    for (void* block : {blocks[0], blocks[2], blocks[1]}) {
        emulator->release(block);
    }
    CHECK(emulator->allocate(7 * gibibyte) == blocks[0]);
}

TEST_CASE("the worker ends when its client is killed during a kernel") {
    // Orphans become this process's children, so that it can wait for them.
    REQUIRE(::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    if (::fork() == 0) {
        Device device("gfx1100-v5");
        const auto flags = device.zeros<unsigned>(2);
        std::thread([&] {
            while (std::atomic_ref(flags[0]).load() == 0) {
                std::this_thread::yield();
            }
            std::raise(SIGKILL);
        }).detach();
        (void)device.run("contend", {}, {}, flags.data(), flags.data(), flags.data(), 0U);
        std::_Exit(1);
    }
    int killed = 0;
    int ended = 0;
    for (int status = 0; ::wait(&status) > 0;) {
        ++(WIFSIGNALED(status) ? killed : ended);
    }
    CHECK(killed == 1);
    CHECK(ended >= 1);
}

int main(int argc, char** argv) {
    if (checkout() == nullptr) {
        fmt::print("skipped: set ACCEL_AMD_EMULATOR to a checkout of tinygrad\n");
        return 77;
    }
    return doctest::Context(argc, argv).run();
}
