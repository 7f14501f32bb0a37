// Asynchronous work. Handles here are cheap to copy, and copies refer to one object.
#pragma once

#include <accel/buffer.hpp>
#include <accel/detail/callable.hpp>

#include <coroutine>

namespace accel {

enum class Priority { low = -1, normal = 0, high = 1 };

/// A point in a stream's work.
class Event {
public:
    /// Returns when the work before it has ended and its text has reached the sink. Kernels'
    /// errors are left for the stream's wait.
    Result<> wait() const;
    Result<bool> is_done() const;
    /// The device's time from `start` to this event. Waits for both.
    Result<double> seconds_since(const Event& start) const;

private:
    friend detail::Access;
    explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}
    std::shared_ptr<detail::EventState> state_;
};

/// The outcome of a stream's work since its previous future or wait.
class Future {
public:
    /// Waits, and returns that work's first error, or else that of failed work whose output it
    /// read. It may be called again.
    Result<> get() const;
    /// Whether get() would return at once.
    [[nodiscard]] bool is_ready() const;

    /// `co_await future` gives the result of get(), and may resume on a thread of accel's.
    [[nodiscard]] bool await_ready() const { return is_ready(); }
    bool await_suspend(std::coroutine_handle<> coroutine) const;
    Result<> await_resume() const { return get(); }

private:
    friend detail::Access;
    explicit Future(std::shared_ptr<detail::FutureState> state) : state_(std::move(state)) {}
    std::shared_ptr<detail::FutureState> state_;
};

namespace detail {

struct AllocationRequest {
    std::size_t count;
    std::size_t element_size;
    std::size_t alignment;
    Memory memory;
    bool zeroed;
};

/// The allocate functions of Device and Stream.
template <class Owner>
class Allocator {
public:
    /// `count` zeroed elements.
    template <class T>
    Result<Buffer<T>> allocate(std::size_t count, Memory memory = Memory::device) const {
        return make<T>({count, sizeof(T), alignof(T), memory, true});
    }

    template <class T>
    Result<Buffer<T>> allocate(std::size_t count, Uninitialized,
                               Memory memory = Memory::device) const {
        return make<T>({count, sizeof(T), alignof(T), memory, false});
    }

private:
    friend Owner;
    Allocator() = default;

    template <class T>
    Result<Buffer<T>> make(const AllocationRequest& request) const {
        ACCEL_TRY(auto bytes, allocate_bytes(static_cast<const Owner&>(*this), request));
        return Access::make<Buffer<T>>(std::move(bytes));
    }
};

Result<OwnedBytes> allocate_bytes(const Device& device, const AllocationRequest& request);
Result<OwnedBytes> allocate_bytes(const Stream& stream, const AllocationRequest& request);
Result<> use(const Stream& stream, Bytes bytes, bool writes);

} // namespace detail

/// Runs work in order, beside the host and other streams. Dropping the last handle waits for it.
/// Its `allocate` is ordered too: it does not wait, and can reuse memory that the stream's earlier
/// work is still using.
class Stream : public detail::Allocator<Stream> {
public:
    [[nodiscard]] Device device() const;

    /// Returns when all work so far has ended and its text has reached the sink, with the first
    /// error yet to be returned of that work, or else of failed work whose output it read.
    Result<> wait() const;
    Result<bool> is_done() const;

    /// Marks the end of the work so far.
    Result<Event> record() const;
    /// Makes later work wait for the event, which may belong to any device. The host waits for an
    /// event of another device.
    Result<> wait_for(const Event& event) const;
    Result<Future> future() const;

    /// Calls `callback()` on another thread, between the earlier and the later work. It may drop
    /// accel's objects but not otherwise use them. If it throws, the stream's wait says so.
    Result<> then(detail::Callable<void()> callback) const;

    /// The CUstream or hipStream_t. Null on the CPU, and while a graph is being recorded.
    [[nodiscard]] void* native_handle() const;

    /// Call this after you put work on native_handle(), for each buffer that the work uses, so that
    /// accel's later work on other streams waits for it. A const buffer counts as only read.
    template <detail::DeviceRange M>
    Result<> use(M&& memory) const {
        return detail::use(*this, detail::bytes_of(memory), !std::is_const_v<detail::ElementOf<M>>);
    }

private:
    friend detail::Access;
    explicit Stream(std::shared_ptr<detail::StreamState> state) : state_(std::move(state)) {}
    std::shared_ptr<detail::StreamState> state_;
};

/// Work recorded once and replayed at little cost. It keeps its buffers and modules alive.
class Graph {
public:
    /// Calls `body(stream)` with a stream that records launches, fills, callbacks and copies
    /// between the device's buffers, and runs none of them. Its `allocate` allocates once, and each
    /// replay zeroes the memory again. An exception from `body` passes through.
    static Result<Graph> record(const Device& device,
                                const detail::Callable<Result<>(Stream&)>& body);

    /// Replays it and waits.
    Result<> run() const;
    /// Only enqueues a replay.
    Result<> launch(const Stream& stream) const;

private:
    friend detail::Access;
    explicit Graph(std::shared_ptr<detail::GraphState> state) : state_(std::move(state)) {}
    std::shared_ptr<detail::GraphState> state_;
};

} // namespace accel
