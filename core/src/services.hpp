// What one stream's kernels need of the host: their text, their faults and their host calls.
//
// Each part is set up before the first kernel that can use it. A thread serves them while such a
// kernel may be running, and a wait collects the rest. Neither calls the driver.
#pragma once

#include "host_calls.hpp"
#include "print/reader.hpp"

#include <condition_variable>
#include <thread>

namespace accel::detail {

/// Beside uses_text and uses_heap.
inline constexpr u32 uses_calls = 4;
/// Every accel kernel.
inline constexpr u32 uses_faults = 8;

/// Never 0, which marks a launch inside a graph.
constexpr u32 launch_number(Position position) {
    return static_cast<u32>(position % 0xffff'ffff) + 1;
}

struct Failure {
    Position position;
    Error error;
};

class Services {
public:
    explicit Services(DeviceState& device);
    Services(const Services&) = delete;
    Services& operator=(const Services&) = delete;
    ~Services();

    /// Before work is enqueued, with the stream's timeline locked.
    Result<> prepare(u32 uses, std::span<const HostCallable> callables, Position position);
    /// Null before the first accel kernel.
    [[nodiscard]] Context* context() const { return context_ ? context_->as<Context>() : nullptr; }

    /// Delivers the text and reads the faults of the work up to `position`, which has ended.
    void collect(Position position);

    void add_failure(Position position, Error error);
    /// The first error of the work after `from`, up to `to`.
    Result<> first_failure(Position from, Position to);
    void forget_failures(Position from, Position to);

private:
    Result<> attach(u32 uses);
    Result<> write_context(std::size_t offset, const void* part, std::size_t bytes,
                           void* zeroed = nullptr, std::size_t zeroed_bytes = 0);
    void wake(bool urgent);

    void serve();
    [[nodiscard]] bool has_work() const;
    void rest(std::chrono::microseconds& nap, Position& seen_urgent);
    void deliver(std::string_view lines, u32 launch);
    void read_faults(Position ended);
    [[nodiscard]] Position position_of(u32 launch) const;

    DeviceState& device_;
    PooledBlock context_;
    u32 attached_ = 0;
    RingReader faults_;
    RingReader text_;
    HostCalls calls_;

    /// The last work that was prepared, the last that prints or calls, and the last collected.
    std::atomic<Position> latest_ = 0;
    std::atomic<Position> urgent_ = 0;
    std::atomic<Position> collected_ = 0;

    /// Held while the rings are read, and so while the user's sink and host functions run.
    std::mutex reading_;
    std::atomic<int> collectors_ = 0;
    TextReader reader_;

    std::mutex mutex_;
    std::vector<Failure> failures_;
    std::atomic<bool> has_failed_ = false;
    std::condition_variable wakeup_;
    enum class Sleep { light, deep, until_woken };
    std::atomic<Sleep> sleep_ = Sleep::light;
    std::atomic<bool> stopping_ = false;
    std::thread thread_;
};

} // namespace accel::detail
