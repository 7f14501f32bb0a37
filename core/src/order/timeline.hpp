// Which of a stream's work has ended.
//
// Enqueuing usually costs no event. A marker, an event that accel records for itself, is made only
// when someone has to wait or to poll, and before work that may hold the stream up for long. So a
// wait for earlier work never includes such work.
#pragma once

#include "base/gate.hpp"
#include "base/spin_lock.hpp"
#include "hal/queues.hpp"
#include "order/failures.hpp"

#include <deque>

namespace accel::detail {

/// Reads what a stream's kernels leave for the host. It never calls the driver.
class OutputReader {
public:
    /// Adds the failures of the work up to `ended`. It runs none of the user's code.
    virtual void read_faults(Position ended) noexcept = 0;
    /// Passes on that work's text and releases its host functions, and so may block in user code.
    virtual void deliver(Position ended) noexcept = 0;

protected:
    ~OutputReader() = default;
};

/// The progress of one native stream, or of one access to buffers by the host. Any thread may use
/// it. It lasts as long as its device, and goes on counting for a later stream after its own has
/// closed, so that others can name its work with a plain pointer and a position.
class Timeline {
public:
    Timeline(Gate& gate, QueueDriver& driver, std::size_t index)
        : gate_(gate), driver_(driver), index_(index) {}

    /// Unique within the device.
    [[nodiscard]] std::size_t index() const { return index_; }
    Failures& failures() { return failures_; }

    // For the stream's owner.

    void open(StreamHandle stream, std::weak_ptr<OutputReader> reader);
    /// Once the stream is idle. The handle is not used again.
    Result<> close();
    /// Held while work is enqueued, and so across driver calls.
    std::mutex& enqueuing() { return enqueuing_; }
    /// With that lock held, once the work at the next position has been enqueued or has failed.
    void advance() {
        submitted_.store(submitted_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    }
    /// Records a marker after the work so far, unless it has one or has ended.
    Result<> mark();
    /// Notes that the user may enqueue work that accel does not see.
    void expect_unseen_work() { has_unseen_work_ = true; }
    /// Ends a host's access, which has no stream.
    void finish_on_host();

    // For the reader.

    void expect_output(Position position) {
        last_output_.store(position, std::memory_order_release);
    }
    void note_delivered(Position position) { raise_to(delivered_, position); }

    // For anyone. A position may be one that another thread is still enqueuing.

    [[nodiscard]] Position submitted() const { return submitted_.load(std::memory_order_acquire); }
    /// A position after all work so far, seen or not.
    Position end();

    /// As far as is known without asking the driver. The failures of that work are known too.
    [[nodiscard]] Position reached() const { return reached_.load(std::memory_order_acquire); }
    [[nodiscard]] bool has_reached(Position position) const { return reached() >= position; }
    void note_reached(Position position);
    /// Passes on the result of a driver's wait for `position`.
    Result<> note_waited(Position position, Result<> waited);

    /// Asks the driver, without waiting. Later calls see progress even if the stream never idles.
    Result<> poll(Position position);
    Result<> wait_until(Position position);
    /// Makes another stream wait for `position`. Returns the position that it really waits for.
    Result<Position> hold_back(StreamHandle waiter, Position position);

    [[nodiscard]] bool is_delivered(Position position) const {
        return delivered_.load(std::memory_order_acquire) >=
               std::min(position, last_output_.load(std::memory_order_acquire));
    }
    /// For work that has ended. See OutputReader::deliver.
    void deliver(Position position);
    /// Waits, and then delivers. A lost device's text is delivered too, as it may explain the loss.
    Result<> finish(Position position);

private:
    struct Marker {
        EventHandle event;
        Position position;
        /// The threads that are waiting for it, without the lock.
        unsigned waiters = 0;
    };

    std::shared_ptr<OutputReader> reader();
    void await_submission(Position position) const;
    // These need the markers' lock.
    Result<Marker*> marker_for(Position position);
    Result<> poll_markers();

    Gate& gate_;
    QueueDriver& driver_;
    const std::size_t index_;

    std::mutex enqueuing_;
    std::atomic<Position> submitted_ = 0;
    std::atomic<Position> reached_ = 0;
    /// The last work that can print or call the host, and the last whose output has been delivered.
    std::atomic<Position> last_output_ = 0;
    std::atomic<Position> delivered_ = 0;
    std::atomic<bool> has_unseen_work_ = false;
    Failures failures_;

    SpinLock reader_lock_;
    std::weak_ptr<OutputReader> reader_;

    std::mutex markers_lock_;
    StreamHandle stream_ = nullptr;
    /// In the order of their positions.
    std::deque<Marker> markers_;
    std::vector<EventHandle> spare_events_;
};

} // namespace accel::detail
