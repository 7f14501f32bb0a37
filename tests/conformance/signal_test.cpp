// A program's signals, and a standard output whose writes are interrupted or refused.
#include "process.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

namespace conformance {
namespace {

constexpr u32 piped_threads = 4;
constexpr u32 piped_lines = 250;

void block_signal(int number, sigset_t& set) {
    sigemptyset(&set);
    sigaddset(&set, number);
    require(pthread_sigmask(SIG_BLOCK, &set, nullptr) == 0, "the signal cannot be blocked");
}

/// Sends SIGUSR1 to every thread, as a timer's signal may reach any that does not block it.
void interrupt_every_thread() {
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        tgkill(getpid(), std::stoi(task.path().filename()), SIGUSR1);
    }
}

/// Prints more than a small pipe holds. Its reader calls `meanwhile` many times before each read,
/// and passes the text on to the real standard output.
void print_through_slow_pipe(const Device& chosen, int flags, void (*meanwhile)()) {
    const Stream stream = chosen.create_stream().value();
    launch<kernels::print_lines>(stream, Threads{1}, 0).value();
    stream.wait().value();
    const int real_output = dup(STDOUT_FILENO);
    int ends[2];
    require(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, 4096) > 0 &&
                fcntl(ends[1], F_SETFL, flags) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0 &&
                close(ends[1]) == 0,
            "no pipe");
    std::string text;
    std::thread reader([&] {
        sigset_t blocked;
        block_signal(SIGUSR1, blocked);
        char chunk[4096];
        for (ssize_t count = 1; count > 0;) {
            for (int i = 0; i < 10; ++i) {
                meanwhile();
                std::this_thread::sleep_for(1ms);
            }
            count = read(ends[0], chunk, sizeof chunk);
            text.append(chunk, static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
        }
    });
    const Result<> launched =
        launch<kernels::print_lines>(stream, Threads{piped_threads}, piped_lines);
    const Result<> waited = stream.wait();
    // This closes the pipe, which ends the reader.
    dup2(real_output, STDOUT_FILENO);
    reader.join();
    launched.value();
    waited.value();
    std::fputs(text.c_str(), stdout);
}

void print_under_signals(const Device& chosen) {
    // Without SA_RESTART, a write that has to wait fails with EINTR.
    struct sigaction action{};
    action.sa_handler = [](int) {};
    require(sigaction(SIGUSR1, &action, nullptr) == 0, "no handler");
    print_through_slow_pipe(chosen, 0, interrupt_every_thread);
}

void print_without_blocking(const Device& chosen) {
    print_through_slow_pipe(chosen, O_NONBLOCK, [] {});
}

void wait_for_termination(const Device& chosen) {
    // This starts the threads behind streams, blocks, text and drops in callbacks.
    chosen.set_print_sink([](std::string_view) {}).value();
    const Stream stream = chosen.create_stream().value();
    launch<kernels::iota>(stream, Threads{1 << 16}, chosen.allocate<int>(1 << 16).value(), 0)
        .value();
    launch<kernels::print_lines>(stream, Threads{2}, 1).value();
    stream.then([doomed = chosen.create_stream().value()] {}).value();
    stream.wait().value();

    sigset_t termination;
    sigset_t before;
    pthread_sigmask(SIG_SETMASK, nullptr, &before);
    require(sigismember(&before, SIGTERM) == 0, "the caller's own mask was changed");
    block_signal(SIGTERM, termination);
    // Any thread that does not block the signal takes it now, and that ends the process.
    kill(getpid(), SIGTERM);
    int taken = 0;
    require(sigwait(&termination, &taken) == 0 && taken == SIGTERM, "the signal did not come");
}

const Scenario signal_scenarios[] = {{"interrupted-output", print_under_signals},
                                     {"non-blocking-output", print_without_blocking},
                                     {"sigwait", wait_for_termination}};

void check_no_line_is_lost(const char* scenario) {
    const Outcome outcome = spawn(scenario);
    REQUIRE(outcome.status == 0);
    check_lines(outcome.output, piped_threads, piped_lines);
}

TEST_CASE("signal: no line is lost when signals interrupt the writes to a slow pipe") {
    if (!skipped(machine() == Machine::emulator, "the signals would interrupt the emulator too")) {
        check_no_line_is_lost("interrupted-output");
    }
}

TEST_CASE("signal: no line is lost to a standard output that does not block") {
    check_no_line_is_lost("non-blocking-output");
}

TEST_CASE("signal: accel's threads leave signals to the program") {
    if (!skipped(machine() != Machine::cpu, "a GPU's driver has threads of its own")) {
        CHECK(spawn("sigwait").status == 0);
    }
}

} // namespace
} // namespace conformance
