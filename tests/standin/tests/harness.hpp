// A driver's state lasts as long as its process, so each scenario runs in a child of its own. The
// test program itself never starts a driver.
#pragma once

#include "../control.hpp"

#include <accel/device_info.hpp>

#include <doctest/doctest.h>

#include <functional>
#include <string>
#include <string_view>

namespace accel::standin {

struct Ending {
    /// The exit status, or 128 plus a signal's number. A child that hangs gets SIGALRM.
    int status = 0;
    /// Standard output and error together.
    std::string output;
};

/// The child exits as a program does, so the stand-in checks for leaks. Inside `scenario` only
/// REQUIRE counts, since the child's failed CHECKs never reach this process.
Ending in_child(const std::function<void()>& scenario);

void expect_clean(const std::function<void()>& scenario);
void expect_violation(std::string_view cause, const std::function<void()>& scenario);

/// "cuda", "cuda_old", "hip5" or "hip6": the stand-in that ctest put on LD_LIBRARY_PATH.
std::string standin_name();
bool is_hip();
bool has_graphs();
/// "cuda:1" or "hip:1".
std::string device_id(int ordinal);
/// foreign.cpp, compiled for the stand-in's GPU.
std::string foreign_path();

/// A symbol of the stand-in, which this loads. It fails if a real driver came first.
void* standin_symbol(const char* name);
Control& control();

/// Calls an entry point whose result is either vendor's status.
template <class... Args>
__attribute__((no_sanitize("undefined"))) int call_standin(void* function, Args... args) {
    return reinterpret_cast<int (*)(Args...)>(function)(args...);
}

/// The calling thread's current device, through the vendor's own calls. -1 is no context on CUDA.
int current_device();
void make_current(int ordinal);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

template <class T>
void require_error(const Result<T>& result, ErrorKind kind, std::string_view part) {
    REQUIRE_FALSE(result.has_value());
    INFO(result.error().message());
    REQUIRE(result.error().kind() == kind);
    REQUIRE(contains(result.error().message(), part));
}

} // namespace accel::standin
