// The one way that work enters a stream.
#pragma once

#include "memory/claims.hpp"
#include "queue/work.hpp"

namespace accel::detail {

/// A native stream, with its timeline and its services. Its end waits for its work.
class Queue final : public Target {
public:
    enum class Kind {
        /// Accel made the stream for the user.
        created,
        /// Accel made it for blocking calls, which use it one at a time.
        blocking,
        /// The user's, which lasts as long as this does.
        adopted,
        /// The user's, which is valid only during a call. Each piece of work is followed by a
        /// marker, so that nothing else needs the handle, unless that is known to last.
        borrowed,
    };

    Queue(const DeviceQueues& device, StreamHandle handle, Kind kind);
    ~Queue() override;

    [[nodiscard]] StreamHandle handle() const { return handle_; }
    /// Notes that the user may enqueue work of their own.
    StreamHandle expose_handle();
    /// Notes that a borrowed handle is valid until exit, as the default stream's is.
    void note_lasting() { is_lasting_ = true; }

    /// Orders the work after all that conflicts with it, and enqueues it.
    Result<> submit(const Needs& needs, const Command& command) override;
    Result<Queue*> queue(std::string_view /*action*/) override { return this; }
    Timeline* timeline() override { return &timeline_; }

    /// Waits for the work so far and delivers its text, but leaves its failures.
    Result<> finish();
    /// As finish(), and returns that work's failure, or else that of work whose output it read.
    Result<> wait();
    Result<bool> is_done();
    [[nodiscard]] bool has_failure() const { return services_->has_failure(); }
    /// The work of other streams whose output this one's work so far has read.
    Lineage inherited();
    /// For a blocking call's stream, whose next caller has nothing to do with the last one's data.
    void forget_inherited();

private:
    Result<> enqueue(const Needs& needs, const Command& command, Point point);
    Result<HeapLease> lease_heap(Point point);
    Result<> order(const Needs& needs, Point point);
    Result<> follow_conflicts();
    void inherit();
    Result<> finish_until(Position end);

    const StreamHandle handle_;
    const Kind kind_;
    std::atomic<bool> is_lasting_ = handle_ == nullptr;
    Timeline& timeline_;
    const std::shared_ptr<Services> services_;

    // Guarded by the timeline's lock for enqueuing.
    /// The heap that the stream's Context points to.
    std::uint64_t heap_serial_ = 0;
    /// What the stream already waits for.
    Points ordered_after_;
    /// Kept between launches, so that they allocate nothing.
    Dependencies dependencies_;

    std::mutex inherited_lock_;
    std::atomic<bool> has_inherited_ = false;
    Lineage inherited_;
};

} // namespace accel::detail
