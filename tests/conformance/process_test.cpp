// Behaviour of a whole process: its start, its exit and its standard output.
#include "process.hpp"
#include "vendor.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <csignal>
#include <ctime>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace conformance {
namespace {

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

void name_the_device() {
    const auto opened = Device::open();
    const std::string text =
        opened ? opened.value().info().id : "error: " + opened.error().message();
    std::fputs(text.c_str(), stdout);
}

/// Each static's destructor would wait for a callback that outlasts the patience of exit.
void exit_under_endless_work(const Device& chosen) {
    static auto owner = chosen.allocate<int>(8).value();
    static auto adopted = chosen.adopt_buffer(owner.data(), 8).value();
    static const std::array streams{chosen.create_stream().value(), chosen.create_stream().value()};
    static const Graph graph = Graph::record(chosen, [](Stream& recording) {
                                   return fill(recording, adopted, 1);
                               }).value();
    graph.launch(streams[0]).value();
    streams[0].wait().value();
    for (const Stream& stream : streams) {
        const auto outlast = [] {
            // Two waits of 5 seconds, one after the other, would reach this too.
            std::this_thread::sleep_for(9500ms);
            std::_Exit(9);
        };
        stream.then(outlast).value();
    }
    graph.launch(streams[0]).value();
}

const Scenario process_scenarios[] = {{"exit-statics", exit_holding_statics},
                                      {"exit-locals", exit_holding_locals},
                                      {"exit-endless", exit_under_endless_work},
                                      {"closed-output", print_to_closed_output},
                                      {"fork", fork_after_open},
                                      {"overrun", write_past_the_end},
                                      {"idle", stay_idle},
                                      {"open", name_the_device}};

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

TEST_CASE("process: exit gives up on unfinished work, in the destructors of statics too") {
    if (skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait")) {
        return;
    }
    CHECK(spawn("exit-endless", leaking).status == 0);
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

TEST_CASE("process: compute-sanitizer catches a kernel's stray write, with exact allocations") {
    if (skipped(machine() != Machine::gpu || !is_cuda() || is_under_compute_sanitizer(),
                "this needs an NVIDIA GPU, and runs compute-sanitizer itself")) {
        return;
    }
    const Outcome outcome = spawn("overrun", {"ACCEL_EXACT_ALLOCATIONS=1"}, "compute-sanitizer");
    if (!skipped(outcome.status == -1, "compute-sanitizer is not installed")) {
        check_contains(outcome.output, {"Invalid __global__ write of size 4"});
    }
}

TEST_CASE("process: ACCEL_EXACT_ALLOCATIONS is empty, 0 or 1") {
    check_contains(spawn("open", {"ACCEL_EXACT_ALLOCATIONS=yes"}).output,
                   {"error:", "ACCEL_EXACT_ALLOCATIONS"});
    CHECK(spawn("open", {"ACCEL_EXACT_ALLOCATIONS=0"}).output == device().info().id);
    CHECK(spawn("open", {"ACCEL_EXACT_ALLOCATIONS="}).output == device().info().id);
}

TEST_CASE("process: ACCEL_DEVICE chooses the device, and a wrong one is never the CPU") {
    CHECK(spawn("open", {"ACCEL_DEVICE=cpu"}).output == "cpu:0");
    check_contains(spawn("open", {"ACCEL_DEVICE=cdua"}).output, {"error:", "ACCEL_DEVICE", "cdua"});
    check_contains(spawn("open", {"ACCEL_DEVICE=cuda:99"}).output, {"error:", "cuda"});
    CHECK(spawn("open", {"ACCEL_DEVICE="}).output == Device::list().front().id);
}

} // namespace

} // namespace conformance
