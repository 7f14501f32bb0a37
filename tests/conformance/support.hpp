// What every part of the suite shares.
#pragma once

#include <accel/accel.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <complex>
#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <ostream>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace conformance {

using namespace accel;
using namespace std::chrono_literals;
using detail::Place;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using Words = std::initializer_list<std::string_view>;

inline constexpr std::size_t mebibyte = 1 << 20;

/// The device under test.
const Device& device();

enum class Machine { cpu, stand_in, emulator, gpu };
Machine machine();

/// Whether ACCEL_TEST_SMALL is set or the device is emulated.
bool is_small();
bool is_under_compute_sanitizer();
/// Whether this is a build with AddressSanitizer or ThreadSanitizer.
bool is_sanitized();
/// A size for a real GPU, for the CPU and the stand-ins, or for is_small().
u32 scaled(u32 gpu, u32 cpu, u32 small);

/// Prints the reason if `condition` holds, and returns `condition`.
bool skipped(bool condition, const char* reason);

[[noreturn]] void fail_test(const Error& error, Place place);
void check_error(const Error* error, ErrorKind kind, Words words, Place place);
void check_contains(std::string_view text, Words words, Place place = Place::here());

/// The value. An error ends the test.
template <class T>
T must(Result<T> result, Place place = Place::here()) {
    if (!result) {
        fail_test(result.error(), place);
    }
    return std::move(result).value();
}

/// Expects an error of that kind whose message holds each of the words.
template <class T>
void refused(const Result<T>& result, ErrorKind kind, Words words = {},
             Place place = Place::here()) {
    check_error(result ? nullptr : &result.error(), kind, words, place);
}

/// Expects ErrorKind::invalid_argument.
template <class T>
void invalid(const Result<T>& result, Words words = {}, Place place = Place::here()) {
    refused(result, ErrorKind::invalid_argument, words, place);
}

template <class T>
Buffer<T> zeros(std::size_t count, Memory memory = Memory::device, Place place = Place::here()) {
    return must(device().allocate<T>(count, memory), place);
}

template <class Memory>
auto contents(const Memory& memory, Place place = Place::here()) {
    return must(memory.download(), place);
}

/// What is left of a handle after a move.
template <class Handle>
Handle moved_from(Handle handle) {
    [[maybe_unused]] const Handle taker = std::move(handle);
    return handle; // NOLINT(bugprone-use-after-move)
}

Stream new_stream(Place place = Place::here());

/// Memory::device and Memory::pinned, and Memory::managed where the device has it.
std::vector<Memory> memory_kinds();

/// first, first + 1, ...
std::vector<int> sequence(std::size_t count, int first = 0);

/// Sets the heap for one test.
struct HeapSetting {
    explicit HeapSetting(HeapOptions options) { must(device().set_heap(options)); }
    HeapSetting(const HeapSetting&) = delete;
    HeapSetting& operator=(const HeapSetting&) = delete;
    ~HeapSetting() { CHECK(device().set_heap({}).has_value()); }
};

/// Collects the device's text while it lives. Read `text` after a wait.
class Capture {
public:
    Capture();
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;
    ~Capture();

    std::string text;
    /// Runs in the sink, before the piece is added.
    detail::Callable<void(std::string_view)> on_text;
};

std::vector<std::string> lines_of(std::string_view text);
/// Expects exactly what kernels::print_lines prints: each line once, whole and in order.
void check_lines(std::string_view text, u32 threads, u32 lines, Place place = Place::here());

/// Holds a stream's later work until open(), its own end, or a time limit.
class Gate {
public:
    explicit Gate(const Stream& stream);
    Gate(const Gate&) = delete;
    Gate& operator=(const Gate&) = delete;
    ~Gate() { open(); }

    void open() { *open_ = true; }

private:
    std::shared_ptr<std::atomic<bool>> open_ = std::make_shared<std::atomic<bool>>(false);
};

/// Holds a stream's later work long enough for unordered work to overtake it.
void delay(const Stream& stream);

/// Waits for the flag, up to a time limit, and returns it.
bool eventually(const std::atomic<bool>& flag);

/// Runs the body on that many threads at once, and rethrows an exception of any of them.
void on_threads(int count, const std::function<void(int)>& body);

} // namespace conformance
