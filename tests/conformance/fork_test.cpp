// Forking at any moment of other threads' use of the CPU backend.
#include "process.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <sys/wait.h>
#include <unistd.h>

namespace conformance {
namespace {

/// Touches the locks behind opening, the pool, the worker threads, blocks, text and drops.
void open_use_and_drop_the_cpu(int launches = 1) {
    const Device cpu = Device::open("cpu").value();
    cpu.set_print_sink([](std::string_view) {}).value();
    const Stream stream = cpu.create_stream().value();
    auto out = cpu.allocate<int>(960).value();
    for (int i = 0; i < launches; ++i) {
        launch<kernels::iota>(stream, Threads{1}, out, 0).value();
    }
    launch<kernels::iota>(stream, Threads{960}, out, 0).value();
    launch<kernels::reverse_blocks>(stream, Shape{Grid{10}, Block{96}}, out).value();
    launch<kernels::print_lines>(stream, Threads{2}, 1).value();
    stream.then([doomed = cpu.allocate<int>(8).value()] {}).value();
    stream.wait().value();
    require(out.download().value().back() == -864, "a kernel's result is wrong");
}

/// The parent's other threads are gone, so the child neither unwinds nor runs exit's handlers.
[[noreturn]] void live_as_child() noexcept {
    alarm(15);
    open_use_and_drop_the_cpu();
    std::_Exit(0);
}

void fork_among_busy_threads() {
    // The first use runs initialisers of function statics, whose locks are the C++ runtime's.
    open_use_and_drop_the_cpu();
    std::atomic<bool> forking = true;
    int status = 0;
    on_threads(4, [&](int thread) {
        if (thread != 0) {
            // One thread mostly opens and drops, and the others mostly launch.
            while (forking) {
                open_use_and_drop_the_cpu(thread == 1 ? 1 : 2000);
            }
            return;
        }
        for (int i = 0; i < 100 && status == 0; ++i) {
            const pid_t child = fork();
            if (child == 0) {
                live_as_child();
            }
            if (child < 0 || waitpid(child, &status, 0) != child) {
                status = -1;
            }
        }
        forking = false;
    });
    require(status == 0, "a child hung or failed");
}

const Scenario fork_scenario("fork-busy", fork_among_busy_threads);

TEST_CASE("fork: a child opens the CPU anew, whatever its parent's threads were doing") {
    if (skipped(machine() != Machine::cpu, "a child cannot use a GPU") ||
        skipped(is_sanitized(), "a sanitizer's own locks do not survive a fork among threads")) {
        return;
    }
    CHECK(spawn("fork-busy").status == 0);
}

} // namespace
} // namespace conformance
