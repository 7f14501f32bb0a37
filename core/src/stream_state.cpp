#include "stream_state.hpp"

namespace accel::detail {

/// Owns itself from when it is enqueued until it has run.
class StreamState::Callback final : public StreamCallback {
public:
    Callback(Services& services, Position position, Callable<void()> function)
        : services_(services), position_(position), function_(std::move(function)) {}

    void run(bool completed) noexcept override {
        const Serving serving;
        const std::unique_ptr<Callback> self(this);
        if (!completed) {
            return;
        }
        try {
            // Not its own position, which in a graph covers the work after it too.
            services_.collect(position_ - 1);
            function_();
        } catch (...) {
            services_.add_failure(
                position_,
                fail(ErrorKind::callback, "a stream callback threw: {}", current_exception_text()));
        }
    }

private:
    Services& services_;
    Position position_;
    Callable<void()> function_;
};

StreamState::StreamState(DeviceState& device, std::shared_ptr<Timeline> timeline)
    : device_(device), timeline_(std::move(timeline)), services_(device) {}

StreamState::StreamState(DeviceState& device)
    : device_(device), recording_(std::make_unique<Recording>()), services_(device) {}

StreamState::~StreamState() {
    if (!timeline_) {
        return;
    }
    if (const Result<> finished = finish(); !finished) {
        // Once more: the work's memory is about to be released.
        device_.defer(finished);
        device_.defer(finish());
    }
    device_.defer(services_.first_failure(0, timeline_->submitted()));
    if (heap_ && !is_borrowed) {
        device_.defer(device_.heaps().read_high_water(*heap_));
    }
    device_.defer(timeline_->close());
}

Result<> StreamState::require_live(std::string_view action) const {
    if (recording_) {
        return fail(ErrorKind::invalid_argument,
                    "{} cannot be part of a graph, which records launches, fills, callbacks and "
                    "copies between its device's buffers",
                    action);
    }
    return success();
}

Result<> StreamState::order(const Needs& needs) {
    std::vector<Use> conflicts;
    for (const BufferUse& use : needs.buffers) {
        find_conflicts(use, timeline_.get(), conflicts);
    }
    for (const Use& conflict : conflicts) {
        ACCEL_TRY(timeline_->order_after(*conflict.timeline, conflict.position));
    }
    return success();
}

Result<> StreamState::attach_heap() {
    ACCEL_TRY(auto heap, device_.heaps().acquire());
    // In the stream's order, since earlier kernels may still be using an earlier heap.
    const auto address = reinterpret_cast<std::uintptr_t>(heap->block->address);
    auto* const pointer =
        reinterpret_cast<std::byte*>(services_.context()) + offsetof(Context, heap);
    for (const unsigned half : {0U, 1U}) {
        ACCEL_TRY(device_.driver().fill(timeline_->handle(), pointer + 4 * half,
                                        static_cast<u32>(address >> 32 * half), 4, 1));
    }
    heap_ = std::move(heap);
    return success();
}

Result<Site> StreamState::prepare(const Needs& needs) {
    const Position position = timeline_->submitted() + 1;
    const bool allocates = (needs.uses & uses_heap) != 0;
    if (needs.uses != 0) {
        ACCEL_TRY(services_.prepare(needs.uses, needs.callables, position));
    }
    if (allocates && !heap_) {
        ACCEL_TRY(attach_heap());
    }
    return Site{*this,
                device_.driver(),
                timeline_->handle(),
                position,
                services_.context(),
                launch_number(position),
                allocates ? heap_.get() : nullptr};
}

void StreamState::commit(const Needs& needs) {
    const Position position = timeline_->advance();
    for (const BufferUse& use : needs.buffers) {
        note_use(use, timeline_, position);
    }
    if ((needs.uses & uses_heap) != 0) {
        heap_->block->usage.note(timeline_, position);
    }
}

void StreamState::drop_heap() {
    const std::lock_guard lock(timeline_->mutex());
    heap_.reset();
}

Result<> StreamState::enqueue_callback(const Site& site, const Callable<void()>& callback) {
    auto owned = std::make_unique<Callback>(services_, site.position, callback);
    ACCEL_TRY(site.driver.call_back(site.handle, *owned));
    static_cast<void>(owned.release()); // NOLINT(bugprone-unused-return-value): it owns itself now
    return success();
}

void StreamState::collect(Position position) {
    timeline_->note_reached(position);
    services_.collect(position);
}

Result<> StreamState::finish_until(Position end) {
    Result<> waited = device_.driver().wait(timeline_->handle());
    // A lost device runs nothing more, and what it printed before may explain the fault.
    if (waited || waited.error().kind() == ErrorKind::device_lost) {
        collect(end);
    }
    return waited;
}

Result<> StreamState::finish() { return finish_until(timeline_->submitted()); }

Result<> StreamState::wait() {
    const Position end = timeline_->submitted();
    ACCEL_TRY(finish_until(end));

    std::vector<std::shared_ptr<FutureState>> alive;
    const std::lock_guard lock(mutex_);
    // A future keeps its error even though this wait returns it too.
    std::erase_if(futures_, [&](const std::weak_ptr<FutureState>& known) {
        FutureState* const future = alive.emplace_back(known.lock()).get();
        if (future != nullptr && !future->outcome && future->event->position <= end) {
            future->outcome = services_.first_failure(future->from, future->event->position);
        }
        return future == nullptr || future->outcome;
    });
    claimed_ = std::max(claimed_, end);
    Result<> outcome = services_.first_failure(0, end);
    if (!outcome) {
        services_.forget_failures(0, end);
    }
    return outcome;
}

Result<bool> StreamState::is_done() {
    const Position end = timeline_->submitted();
    ACCEL_TRY(const bool done, device_.driver().is_done(timeline_->handle()));
    if (done) {
        collect(end);
    }
    return done;
}

void StreamState::enrol(const std::shared_ptr<FutureState>& future) {
    const std::lock_guard lock(mutex_);
    future->from = claimed_;
    claimed_ = std::max(claimed_, future->event->position);
    if (futures_.size() == futures_.capacity()) {
        std::erase_if(futures_, [](const auto& known) { return known.expired(); });
    }
    futures_.push_back(future);
}

Result<> StreamState::resolve(FutureState& future) {
    const std::lock_guard lock(mutex_);
    if (!future.outcome) {
        future.outcome = services_.first_failure(future.from, future.event->position);
        services_.forget_failures(future.from, future.event->position);
    }
    return *future.outcome;
}

} // namespace accel::detail
