// What one stream's kernels need of the host: their text, their faults and their host calls.
//
// Each part is set up before the first kernel that can use it. A thread serves them while such a
// kernel may be running, and a wait collects the rest. Neither calls the driver.
#pragma once

#include "code/embedded.hpp"
#include "services/host_calls.hpp"
#include "services/print/reader.hpp"
#include "services/print/sink.hpp"

#include <condition_variable>

namespace accel::detail {

/// The parts of a device that its streams' services need.
struct DeviceServices {
    const DeviceMemory& memory;
    Sink& sink;
    /// For the names of those that fail.
    EmbeddedKernels& kernels;
};

/// Never 0, which marks a launch inside a graph.
constexpr u32 launch_number(Position position) {
    return static_cast<u32>(position % 0xffff'ffff) + 1;
}

class Services final : public OutputReader {
public:
    Services(const DeviceServices& device, Timeline& timeline);
    Services(const Services&) = delete;
    Services& operator=(const Services&) = delete;
    ~Services();

    // For whoever is enqueuing on the stream.

    /// Before the work at `position` is enqueued. `uses` has the uses_* flags.
    Result<> prepare(u32 uses, std::span<const HostCallable> callables, Position position);
    /// Null before the first accel kernel.
    [[nodiscard]] Context* context() const { return context_ ? context_->as<Context>() : nullptr; }
    /// Makes sure that the thread is running.
    void start_serving(bool is_urgent);
    /// Ends the thread, once the stream is idle.
    void stop_serving();

    // For anyone.

    /// Whether a kernel has failed, and this thread has yet to be told.
    [[nodiscard]] bool has_failure() const {
        return !faults_.peek().empty() || timeline_.failures().any_for_this_thread();
    }
    void read_faults(Position ended) noexcept override;
    void deliver(Position ended) noexcept override;
    /// For launches that run again and again, whose positions say nothing of what has ended.
    void deliver_all_text() noexcept;
    /// Lets a launch that has failed report a failure when it runs again.
    Result<> rearm_faults();
    void add_failure(Position position, FunctionRef<Error()> make_error) noexcept;

private:
    enum class Sleep { light, deep, until_woken };

    Result<> attach(u32 uses);
    Result<> write_context(std::size_t offset, const void* part, std::size_t bytes,
                           void* zeroed = nullptr, std::size_t zeroed_bytes = 0);
    void wake(bool is_urgent);

    void serve();
    [[nodiscard]] bool has_requests() const;
    void rest(std::chrono::microseconds& nap, Position& seen_urgent);
    void read_text(Position last, bool has_ended) noexcept;
    [[nodiscard]] Position position_of(u32 launch) const;

    const DeviceServices& device_;
    Timeline& timeline_;
    PooledBlock context_;
    u32 attached_ = 0;
    RingReader faults_;
    RingReader text_;
    HostCalls calls_;

    /// The last work that was prepared, the last that prints or calls, and the last whose text has
    /// all reached the sink.
    std::atomic<Position> latest_ = 0;
    std::atomic<Position> urgent_ = 0;
    std::atomic<Position> printed_ = 0;

    // Each part has its own lock, so that user code which blocks in one holds up no other.
    std::mutex reading_faults_;
    std::mutex reading_text_;
    std::mutex releasing_calls_;
    /// The threads that want the text's lock, to which the serving thread gives way.
    std::atomic<int> text_waiters_ = 0;
    TextReader reader_;

    std::mutex sleeping_;
    std::condition_variable wakeup_;
    std::atomic<Sleep> sleep_ = Sleep::light;
    std::atomic<bool> stopping_ = false;
    std::thread thread_;
};

} // namespace accel::detail
