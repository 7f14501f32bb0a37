// Behaviour of a whole process. Each test runs this executable again with `--scenario NAME`.
#include "support.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <csignal>
#include <ctime>

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace conformance {
namespace {

constexpr unsigned time_limit_seconds = 120;

void require(bool condition, const char* what) {
    if (!condition) {
        throw std::runtime_error(what);
    }
}

void start_printing(const Stream& stream) {
    stream.then([] { std::this_thread::sleep_for(100ms); }).value();
    launch<kernels::print_lines>(stream, Threads{6}, 3).value();
}

void exit_holding_statics(const Device& chosen) {
    static const Stream stream = chosen.create_stream().value();
    static const auto buffer = chosen.allocate<int>(100).value();
    start_printing(stream);
}

void exit_holding_locals(const Device& chosen) {
    const Stream stream = chosen.create_stream().value();
    start_printing(stream);
    std::exit(0);
}

void print_to_closed_output(const Device& chosen) {
    // The usual way for a program to be told of a closed pipe, and not be killed by it.
    std::signal(SIGPIPE, SIG_IGN);
    int ends[2];
    require(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0, "no pipe");
    const auto result = run<kernels::print_lines>(chosen, Threads{3}, 300);
    require(!result && result.error().kind() == ErrorKind::io, "the lost text was not reported");
}

void fork_after_open(const Device& chosen) {
    std::optional stream = chosen.create_stream().value();
    auto out = chosen.allocate<int>(8).value();
    run<kernels::iota>(chosen, Threads{8}, out, 0).value();
    start_printing(*stream);
    const pid_t child = fork();
    if (child == 0) {
        alarm(time_limit_seconds);
        const auto result = run<kernels::iota>(chosen, Threads{8}, out, 1);
        const bool explained =
            !result && result.error().message().find("fork") != std::string::npos;
        const bool all_refused = !stream->wait() && !out.download() && !chosen.allocate<int>(1);
        out = {};
        stream.reset();
        std::exit(explained && all_refused ? 0 : 1);
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0,
            "the child was not refused cleanly");
    stream->wait().value();
    require(out.download().value() == sequence(8), "the child disturbed its parent");
}

void stay_idle(const Device& chosen) {
    const Stream stream = chosen.create_stream().value();
    launch<kernels::print_lines>(stream, Threads{6}, 3).value();
    stream.wait().value();
    std::this_thread::sleep_for(100ms);
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(400ms);
    require(std::clock() - before < CLOCKS_PER_SEC / 20, "a core spins while nothing runs");
}

void write_past_the_end(const Device& chosen) {
    const auto in = chosen.allocate<int>(9).value();
    run<kernels::add>(chosen, Threads{9}, in, in, chosen.allocate<int>(8).value()).value();
}

struct Outcome {
    int status = -1;
    std::string output;
};

/// `settings` are NAME=value, and override this process's environment.
Outcome spawn(const char* scenario, std::vector<const char*> settings = {}) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        settings.push_back(*entry);
    }
    settings.push_back(nullptr);
    int ends[2];
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const std::array<const char*, 4> arguments{"conformance", "--scenario", scenario, nullptr};
    pid_t child = 0;
    const int failed =
        posix_spawn(&child, "/proc/self/exe", &actions, nullptr,
                    const_cast<char**>(arguments.data()), const_cast<char**>(settings.data()));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    Outcome outcome;
    char chunk[4096];
    for (ssize_t count = 0; (count = read(ends[0], chunk, sizeof chunk)) > 0;) {
        outcome.output.append(chunk, static_cast<std::size_t>(count));
    }
    close(ends[0]);
    REQUIRE(failed == 0);
    REQUIRE(waitpid(child, &outcome.status, 0) == child);
    return outcome;
}

/// For a process that ends without dropping its objects.
const std::vector<const char*> leaking{"ACCEL_STANDIN_ALLOW_LEAKS=1",
                                       "LSAN_OPTIONS=detect_leaks=0"};

TEST_CASE("process: statics finish their work at exit, and text goes to the standard output") {
    const Outcome outcome = spawn("exit-statics");
    CHECK(outcome.status == 0);
    check_lines(outcome.output, 6, 3);
}

TEST_CASE("process: exit() with work pending ends cleanly") {
    CHECK(spawn("exit-locals", leaking).status == 0);
}

TEST_CASE("process: a closed standard output is an error and hangs nothing") {
    CHECK(spawn("closed-output").status == 0);
}

TEST_CASE("process: a forked child gets errors, and its parent goes on") {
    const Outcome outcome = spawn("fork", leaking);
    CHECK(outcome.status == 0);
    check_lines(outcome.output, 6, 3);
}

TEST_CASE("process: no core spins for an idle device") { CHECK(spawn("idle").status == 0); }

TEST_CASE("process: AddressSanitizer catches a kernel's stray write, at its line") {
    if (skipped(machine() != Machine::cpu || dlsym(RTLD_DEFAULT, "__asan_init") == nullptr,
                "this needs the CPU and a build with AddressSanitizer")) {
        return;
    }
    const Outcome outcome =
        spawn("overrun", {"ASAN_OPTIONS=log_path=stdout", "UBSAN_OPTIONS=log_path=stdout"});
    CHECK(outcome.status != 0);
    check_contains(outcome.output, {"heap-buffer-overflow", "WRITE of size 4",
                                    "plain.hpp:" + std::to_string(kernels::add_line)});
}

TEST_CASE("process: ACCEL_DEVICE chooses the device, and a wrong one is never the CPU") {
    CHECK(spawn("open", {"ACCEL_DEVICE=cpu"}).output == "cpu:0");
    check_contains(spawn("open", {"ACCEL_DEVICE=cdua"}).output, {"error:", "ACCEL_DEVICE", "cdua"});
    check_contains(spawn("open", {"ACCEL_DEVICE=cuda:99"}).output, {"error:", "cuda"});
    CHECK(spawn("open", {"ACCEL_DEVICE="}).output == Device::list().front().id);
}

} // namespace

int run_scenario(std::string_view name) try {
    alarm(time_limit_seconds);
    const auto opened = Device::open();
    if (name == "open") {
        const std::string text =
            opened ? opened.value().info().id : "error: " + opened.error().message();
        std::fputs(text.c_str(), stdout);
        return 0;
    }
    const auto scenario = name == "exit-statics"    ? exit_holding_statics
                          : name == "exit-locals"   ? exit_holding_locals
                          : name == "closed-output" ? print_to_closed_output
                          : name == "fork"          ? fork_after_open
                          : name == "overrun"       ? write_past_the_end
                          : name == "idle"          ? stay_idle
                                                    : nullptr;
    require(scenario != nullptr, "there is no such scenario");
    scenario(opened.value());
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

} // namespace conformance
