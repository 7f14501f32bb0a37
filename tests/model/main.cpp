// A model-based test: threads that share buffers, streams and graphs run random operations, and a
// sequential model says what each may observe.
//
// - ordered.cpp: where the test fixes the order of the calls, every value is predicted exactly.
// - racing.cpp: where calls race, the result is that of some serial order.
// - ledger.hpp: each failure reaches its author, nobody is told twice, and no data that derives
//   from a failure is read before someone has been told.
//
// The seed fixes each thread's choices but not how the threads interleave, so a violation that
// needs several threads may take several runs to show again.
#include "worker.hpp"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <future>

namespace model {
namespace {

struct Arguments {
    u32 seed = 1;
    u32 threads = 4;
    /// For each thread.
    u32 steps = 2000;
};

Arguments arguments;

/// Overrides the defaults with as many numbers as there are.
bool parse(std::span<char*> words) {
    const std::array targets{&arguments.seed, &arguments.threads, &arguments.steps};
    for (std::size_t i = 0; const std::string_view word : words) {
        if (i == targets.size()) {
            return false;
        }
        const auto [end, error] = std::from_chars(word.begin(), word.end(), *targets.at(i++));
        if (error != std::errc() || end != word.end()) {
            return false;
        }
    }
    return arguments.threads > 0 && arguments.steps > 0;
}

/// Waits for a thread, and takes a minute in which no thread finishes a step for a deadlock.
void join(std::future<void>& thread, const World& world) {
    std::uint64_t seen = world.steps_done;
    while (thread.wait_for(std::chrono::minutes(1)) == std::future_status::timeout) {
        expect(std::exchange(seen, world.steps_done.load()) != seen, "every thread hangs");
    }
    thread.get();
}

void test(const Device& device, World::Sizes sizes) {
    World world(device, sizes);
    Worker keeper(world, arguments.seed, arguments.threads);
    keeper.populate();
    std::vector<std::future<void>> threads(arguments.threads);
    for (u32 number = 0; auto& thread : threads) {
        thread = std::async(std::launch::async, [&world, mine = number++] {
            Worker(world, arguments.seed, mine).work(arguments.steps);
        });
    }
    for (auto& thread : threads) {
        join(thread, world);
    }
    keeper.audit();
    std::printf("passed, with %zu failures, %u callbacks and %u racing increments\n",
                world.ledger.close(), world.callbacks_run.load(),
                world.counters[0].begun + world.counters[1].begun);
}

} // namespace

void violation(const std::string& what) {
    std::fprintf(stderr, "FAILED: %s\nseed %u; to run it again: model %u %u %u\n", what.c_str(),
                 arguments.seed, arguments.seed, arguments.threads, arguments.steps);
    // Other threads are still at work, so nothing may be destroyed.
    std::_Exit(1);
}

} // namespace model

int main(int argc, char** argv) {
    using namespace model;
    const auto opened = Device::open();
    if (!opened) {
        const bool absent = opened.error().kind() == ErrorKind::no_device;
        std::printf("%s: %s\n", absent ? "skipped" : "error", opened.error().message().c_str());
        return absent ? 77 : 1;
    }
    const Device& device = opened.value();
    const char* const small = std::getenv("ACCEL_TEST_SMALL");
    // Segments of an odd length start at addresses that are not aligned for wide accesses.
    World::Sizes sizes{.segment = 67, .racing = 1 << 14};
    if (device.name().find("emulated") != std::string::npos) {
        arguments.steps = 80;
        sizes = {.segment = 5, .racing = 32};
    } else if (small != nullptr && std::string_view(small) == "1") {
        arguments.steps = 400;
        sizes = {.segment = 19, .racing = 1 << 10};
    }
    if (!parse(std::span(argv, static_cast<std::size_t>(argc)).subspan(1))) {
        std::fputs("usage: model [SEED [THREADS [STEPS]]]\n", stderr);
        return 2;
    }
    // The seed must be out before a crash could lose it.
    std::printf("%s: seed %u, %u threads of %u steps\n", device.info().id.c_str(), arguments.seed,
                arguments.threads, arguments.steps);
    std::fflush(stdout);
    test(device, sizes);
}
