#include "harness.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace accel::standin {
namespace {

constexpr unsigned patience_seconds = 60;

[[noreturn]] void be_child(const std::function<void()>& scenario, int output) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    alarm(patience_seconds);
    try {
        scenario();
        std::exit(0);
    } catch (const std::exception& error) {
        std::cout << "exception: " << error.what() << std::endl; // NOLINT(performance-avoid-endl)
    } catch (...) {
        // A failed REQUIRE, which doctest has described.
        std::cout.flush();
    }
    std::_Exit(1);
}

template <class... Args>
void call(const char* symbol, Args... args) {
    REQUIRE(call_standin(standin_symbol(symbol), args...) == 0);
}

void* primary_context(int ordinal) {
    void* context = nullptr;
    call("cuDevicePrimaryCtxRetain", &context, ordinal);
    call("cuDevicePrimaryCtxRelease_v2", ordinal);
    return context;
}

} // namespace

Ending in_child(const std::function<void()>& scenario) {
    std::cout.flush();
    std::fflush(nullptr);
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        close(ends[0]);
        be_child(scenario, ends[1]);
    }
    close(ends[1]);
    Ending ending;
    std::array<char, 4096> chunk{};
    for (ssize_t size = 0; (size = read(ends[0], chunk.data(), chunk.size())) > 0;) {
        ending.output.append(chunk.data(), static_cast<std::size_t>(size));
    }
    close(ends[0]);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return ending;
}

void expect_clean(const std::function<void()>& scenario) {
    const Ending ending = in_child(scenario);
    CHECK_MESSAGE(ending.status == 0, ending.output);
}

void expect_violation(std::string_view cause, const std::function<void()>& scenario) {
    const Ending ending = in_child(scenario);
    INFO(ending.output);
    CHECK(ending.status == violation_status);
    CHECK_MESSAGE(contains(ending.output, cause), std::string(cause));
}

std::string standin_name() {
    const char* name = std::getenv("ACCEL_STANDIN");
    REQUIRE_MESSAGE(name != nullptr, "run this through ctest, which chooses a stand-in");
    return name;
}

bool is_hip() { return standin_name().starts_with("hip"); }

bool has_graphs() { return standin_name() == "cuda" || standin_name() == "hip6"; }

std::string device_id(int ordinal) {
    return (is_hip() ? "hip:" : "cuda:") + std::to_string(ordinal);
}

std::string foreign_path() {
    return std::string(FOREIGN_DIR) + (is_hip() ? "/foreign.hsaco" : "/foreign.ptx");
}

void* standin_symbol(const char* name) {
    void* library = dlopen(is_hip() ? "libamdhip64.so.7" : "libcuda.so.1", RTLD_NOW);
    REQUIRE(library != nullptr);
    REQUIRE(dlsym(library, "accel_standin_control") != nullptr);
    void* symbol = dlsym(library, name);
    REQUIRE(symbol != nullptr);
    return symbol;
}

Control& control() {
    return *reinterpret_cast<decltype(&accel_standin_control)>(
        standin_symbol("accel_standin_control"))();
}

int current_device() {
    if (is_hip()) {
        int device = -1;
        call("hipGetDevice", &device);
        return device;
    }
    void* context = nullptr;
    call("cuCtxGetCurrent", &context);
    if (context == nullptr) {
        return -1;
    }
    return context == primary_context(0) ? 0 : 1;
}

void make_current(int ordinal) {
    if (is_hip()) {
        call("hipSetDevice", ordinal);
    } else {
        call("cuCtxSetCurrent", primary_context(ordinal));
    }
}

} // namespace accel::standin
