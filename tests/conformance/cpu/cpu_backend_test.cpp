// The CPU backend when a stack or memory runs out, and across a fork.
#include "kernels.hpp"

#include <accel/accel.hpp>

#include <doctest/doctest.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <thread>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" [[gnu::weak]] void __sanitizer_print_stack_trace();

namespace {

using namespace accel;

/// The backend makes the state of a worker, which holds a block's shared memory, with the aligned
/// operator new. These make that call fail, or wait.
enum class Allocation { normal, refused, to_be_held, held };
std::atomic<Allocation> worker_allocation = Allocation::normal;

} // namespace

// These are weak so that a sanitizer's own can take their place.
[[gnu::weak]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
    if (bytes >= std::size_t{256} << 10) {
        if (worker_allocation == Allocation::refused) {
            throw std::bad_alloc();
        }
        Allocation expected = Allocation::to_be_held;
        if (worker_allocation.compare_exchange_strong(expected, Allocation::held)) {
            while (worker_allocation == Allocation::held) {
                std::this_thread::yield();
            }
        }
    }
    void* address = nullptr;
    if (posix_memalign(&address, std::max(static_cast<std::size_t>(alignment), sizeof address),
                       bytes) != 0) {
        throw std::bad_alloc();
    }
    return address;
}

[[gnu::weak]] void operator delete(void* address, std::align_val_t /*alignment*/) noexcept {
    std::free(address);
}

[[gnu::weak]] void operator delete(void* address, std::size_t /*bytes*/,
                                   std::align_val_t /*alignment*/) noexcept {
    std::free(address);
}

namespace {

bool skipped(bool condition, const char* reason) {
    if (condition) {
        std::printf("skipped: %s\n", reason);
    }
    return condition;
}

bool skipped_under_sanitizer() {
    return skipped(__sanitizer_print_stack_trace != nullptr,
                   "a sanitizer has its own allocator and limits");
}

bool skipped_without_stack_checks() {
#ifdef __x86_64__
    return false;
#else
    return skipped(true, "stacks are checked only on x86-64");
#endif
}

/// Runs `body` in a child process, whose backend has no stacks yet unless its parent's has, and
/// returns whether all went well there. The alarm ends a child that hangs.
template <class Body>
bool succeeds_in_child(const Body& body) {
    static_cast<void>(std::fflush(stdout));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        try {
            body(Device::open("cpu").value());
        } catch (const std::exception& error) {
            static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
            _exit(1);
        }
        _exit(0);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

/// A child cannot use doctest's checks, whose results would stay in that process.
void expect(bool condition, const std::string& what) {
    if (!condition) {
        throw std::runtime_error("expected " + what);
    }
}

void expect_error(const Result<>& result, ErrorKind kind, const std::string& words) {
    expect(!result, "an error with '" + words + "'");
    const std::string& message = result.error().message();
    expect(result.error().kind() == kind && message.find(words) != std::string::npos,
           "'" + words + "' in: " + message);
}

void expect_working(const Device& device) {
    auto intact = device.allocate<int>(1).value();
    run<use_stack>(device, Shape{Grid{4}, Block{8}}, StackUse::fitting, intact).value();
    expect(intact.download().value()[0] == 32, "every thread to finish");
}

void expect_overflows(const Device& device) {
    for (const StackUse use : {StackUse::large_frame, StackUse::huge_frame, StackUse::large_alloca,
                               StackUse::recursion}) {
        auto intact = device.allocate<int>(1).value();
        const auto result = run<use_stack>(device, Shape{Grid{4}, Block{8}}, use, intact);
        expect_error(result, ErrorKind::panic, "stack overflow");
        expect_error(result, ErrorKind::panic, "thread (4, 0, 0)");
        expect(intact.download().value()[0] == 28, "the other threads to finish unharmed");
    }
    expect_working(device);
}

void wait_for_count(const int& flag, int count) {
    while (accel::atomic_load(flag, Order::acquire) != count) {
        std::this_thread::yield();
    }
}

TEST_CASE("stack: a large frame and deep recursion are panics") {
    if (!skipped_without_stack_checks()) {
        CHECK(succeeds_in_child(expect_overflows));
    }
}

TEST_CASE("stack: an overflow is a panic on stacks that have no guard pages") {
    if (skipped_without_stack_checks() || skipped_under_sanitizer()) {
        return;
    }
    CHECK(succeeds_in_child([](const Device& device) {
        // These blocks hold the 16,384 stacks that get guard pages.
        int flags[2] = {};
        std::vector<Stream> streams;
        for (int i = 0; i < 16; ++i) {
            streams.push_back(device.create_stream().value());
            launch<hold_stacks>(streams.back(), Shape{Grid{1}, Block{1024}}, &flags[0]).value();
        }
        wait_for_count(flags[0], 16);
        expect_overflows(device);
        accel::atomic_store(flags[1], 1, Order::release);
        device.wait().value();
    }));
}

TEST_CASE("stack: an overflow leaves printing and host calls working") {
    if (skipped_without_stack_checks()) {
        return;
    }
    CHECK(succeeds_in_child([](const Device& device) {
        int lines = 0;
        int calls = 0;
        device
            .set_print_sink(
                [&](std::string_view text) { lines += static_cast<int>(text.size() / 5); })
            .value();
        const auto count = [&] { ++calls; };
        expect_error(run<descend_with_services>(device, Threads{2}, count, 1'000'000),
                     ErrorKind::panic, "stack overflow");
        lines = calls = 0;
        run<descend_with_services>(device, Threads{3}, count, 99).value();
        expect(lines == 300 && calls == 300, "300 lines and calls");
    }));
}

TEST_CASE("statics: a barrier in an initialiser is a panic, unless the thread is alone") {
    CHECK(succeeds_in_child([](const Device& device) {
        int out = 0;
        expect_error(run<barrier_in_static>(device, Threads{2}, &out), ErrorKind::panic,
                     "can never finish");
        run<barrier_in_static>(device, Threads{1}, &out).value();
        expect(out == 42, "the static's value");
    }));
}

TEST_CASE("memory: a launch that is cut short fails, for its future and for its stream") {
    if (skipped_under_sanitizer()) {
        return;
    }
    CHECK(succeeds_in_child([](const Device& device) {
        const Stream stream = device.create_stream().value();
        auto intact = device.allocate<int>(1).value();
        const auto start = [&] {
            launch<use_stack>(stream, Shape{Grid{1}, Block{1024}}, StackUse::fitting, intact)
                .value();
        };
        worker_allocation = Allocation::refused;
        start();
        expect_error(stream.future().value().get(), ErrorKind::out_of_memory, "use_stack");
        worker_allocation = Allocation::normal;

        // This leaves room for a quarter of the block's stacks.
        rlimit limit{};
        getrlimit(RLIMIT_AS, &limit);
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        const rlimit low{pages * static_cast<rlim_t>(getpagesize()) + (300 << 20), limit.rlim_max};
        expect(setrlimit(RLIMIT_AS, &low) == 0, "a lower limit");
        start();
        expect_error(stream.future().value().get(), ErrorKind::out_of_memory, "cut short");
        start();
        expect_error(stream.wait(), ErrorKind::out_of_memory, "cut short");
        expect(setrlimit(RLIMIT_AS, &limit) == 0, "the old limit");
        start();
        stream.wait().value();
        expect(intact.download().value()[0] == 1024, "only the last launch to finish");
    }));
}

TEST_CASE("fork: a child can launch although its parent was setting up a worker") {
    if (skipped_under_sanitizer()) {
        return;
    }
    CHECK(succeeds_in_child([](const Device& device) {
        const Stream stream = device.create_stream().value();
        int out = 0;
        worker_allocation = Allocation::to_be_held;
        launch<barrier_in_static>(stream, Threads{1}, &out).value();
        while (worker_allocation != Allocation::held) {
            std::this_thread::yield();
        }
        expect(succeeds_in_child(expect_working), "the child to launch");
        worker_allocation = Allocation::normal;
        stream.wait().value();
    }));
}

TEST_CASE("fork: a child initialises a static that its parent was initialising") {
    if (skipped_under_sanitizer()) {
        return;
    }
    CHECK(succeeds_in_child([](const Device& device) {
        const Stream stream = device.create_stream().value();
        int flags[2] = {};
        int out = 0;
        launch<wait_in_static>(stream, Threads{1}, &flags[0], &out).value();
        wait_for_count(flags[0], 1);
        const auto initialise = [&](const Device& own) {
            flags[1] = 1;
            run<wait_in_static>(own, Threads{1}, &flags[0], &out).value();
            expect(out == 42, "the static's value");
        };
        expect(succeeds_in_child(initialise), "the child to launch");
        accel::atomic_store(flags[1], 1, Order::release);
        stream.wait().value();
    }));
}

TEST_CASE("host code that a kernel calls has the kernel's position, block and failures") {
    const Device cpu = Device::open("cpu").value();
    const Shape shape{Grid{2}, Block{4}};
    auto out = cpu.allocate<int>(8).value();
    run<call_host_code>(cpu, shape, out, 2).value();
    CHECK(out.download().value() == std::vector{3, 2, 1, 0, 7, 6, 5, 4});

    const auto has = [](const Result<>& result, std::string_view part) {
        return !result && result.error().kind() == ErrorKind::panic &&
               result.error().message().find(part) != std::string::npos;
    };
    CHECK(has(run<call_host_code>(cpu, shape, out, 3), "3 is odd"));
    auto too_short = cpu.allocate<int>(7).value();
    CHECK(has(run<call_host_code>(cpu, shape, too_short, 2), "host_code.cpp:7"));
    CHECK_THROWS_AS(require_even(3), Exception);
}

} // namespace
