// The one way that work enters a stream.
#pragma once

#include "allocation.hpp"
#include "services.hpp"

namespace accel::detail {

/// What a piece of work needs before it can start.
struct Needs {
    std::span<const BufferUse> buffers{};
    /// The uses_* flags.
    u32 uses = 0;
    std::span<const HostCallable> callables{};
};

/// Where a piece of work is being enqueued.
struct Site {
    StreamState& stream;
    Driver& driver;
    StreamHandle handle;
    Position position;
    Context* context;
    /// For LaunchHeader::launch.
    u32 launch;
    /// Null unless the work uses a heap.
    const DeviceHeap* heap;
};

using Command = std::function<Result<>(const Site&)>;

/// The work of a graph.
struct Recording {
    std::vector<Command> commands;
    std::vector<BufferUse> buffers;
    std::vector<std::shared_ptr<Allocation>> owners;
    std::vector<HostCallable> callables;
    u32 uses = 0;
    bool has_callbacks = false;
    bool is_closed = false;

    Result<> add(const Needs& needs, Command command);
};

class StreamState {
public:
    StreamState(DeviceState& device, std::shared_ptr<Timeline> timeline);
    /// A stream that only records.
    explicit StreamState(DeviceState& device);
    StreamState(const StreamState&) = delete;
    StreamState& operator=(const StreamState&) = delete;
    ~StreamState();

    [[nodiscard]] DeviceState& device() const { return device_; }
    /// Null if the stream only records.
    [[nodiscard]] const std::shared_ptr<Timeline>& timeline() const { return timeline_; }
    /// Null unless it does.
    [[nodiscard]] Recording* recording() const { return recording_.get(); }
    /// An error if the stream only records.
    Result<> require_live(std::string_view action) const;

    /// Orders the work after what conflicts with it, and enqueues it with `issue(site)`.
    template <class Issue>
    Result<> enqueue(const Needs& needs, const Issue& issue) {
        ACCEL_TRY(order(needs));
        const std::lock_guard lock(timeline_->mutex());
        ACCEL_TRY(const Site site, prepare(needs));
        // Noted even on failure, since part of the work may have been enqueued.
        Result<> issued = issue(site);
        commit(needs);
        return issued;
    }

    /// Enqueues or records. `issue` owns all that it refers to.
    template <class Issue>
    Result<> submit(const Needs& needs, const Issue& issue) {
        return recording_ ? recording_->add(needs, issue) : enqueue(needs, issue);
    }

    Result<> enqueue_callback(const Site& site, const Callable<void()>& callback);

    /// Waits for the work so far, and leaves its errors for wait().
    Result<> finish();
    Result<> wait();
    Result<bool> is_done();
    /// For whoever has seen the stream reach `position`.
    void collect(Position position);

    /// Gives a new future the work since the last future or wait.
    void enrol(const std::shared_ptr<FutureState>& future);
    /// The first error of a future's work, which has ended.
    Result<> resolve(FutureState& future);
    SerialWorker& resumer() { return *resumer_; }

    void drop_heap();

    /// The device lends it to blocking calls.
    bool is_borrowed = false;

private:
    class Callback;

    Result<> order(const Needs& needs);
    Result<Site> prepare(const Needs& needs);
    void commit(const Needs& needs);
    Result<> attach_heap();
    Result<> finish_until(Position end);

    DeviceState& device_;
    const std::shared_ptr<Timeline> timeline_;
    const std::unique_ptr<Recording> recording_;
    Services services_;
    /// Guarded by the timeline's mutex.
    std::shared_ptr<DeviceHeap> heap_;

    std::mutex mutex_;
    Position claimed_ = 0;
    std::vector<std::weak_ptr<FutureState>> futures_;
    const std::shared_ptr<SerialWorker> resumer_ = std::make_shared<SerialWorker>();
};

class EventState {
public:
    static Result<std::unique_ptr<EventState>> record(const std::shared_ptr<StreamState>& stream,
                                                      bool timed);
    EventState(const std::shared_ptr<StreamState>& stream, EventHandle event);
    EventState(const EventState&) = delete;
    EventState& operator=(const EventState&) = delete;
    ~EventState();

    Result<> wait() const;
    Result<bool> is_done() const;

    DeviceState& device;
    const std::shared_ptr<Timeline> timeline;
    const EventHandle handle;
    Position position = 0;

private:
    void collect() const;

    std::weak_ptr<StreamState> stream_;
};

class FutureState {
public:
    std::shared_ptr<StreamState> stream;
    std::unique_ptr<EventState> event;
    // Guarded by the stream.
    Position from = 0;
    std::optional<Result<>> outcome;
};

inline StreamState& state_of(const Stream& stream) { return *Access::state(stream); }

} // namespace accel::detail
