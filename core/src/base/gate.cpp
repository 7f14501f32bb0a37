#include "base/gate.hpp"

#include "base/threads.hpp"

#include <algorithm>

namespace accel::detail {
namespace {

constinit thread_local bool in_callback = false;

} // namespace

CallbackScope::CallbackScope() noexcept : outer_(std::exchange(in_callback, true)) {}
CallbackScope::~CallbackScope() { in_callback = outer_; }
bool CallbackScope::is_active() noexcept { return in_callback; }

Gate::Gate(std::string device_id) : device_id_(std::move(device_id)) {
    // Both are needed where nothing can be allocated.
    host_is_out_of_memory();
    cleanup_worker();
}

Error Gate::refusal() const {
    if (!is_usable()) {
        return annotate({ErrorKind::no_device, generation_ != process_generation()
                                                   ? refusal_after_fork
                                                   : refusal_at_exit});
    }
    return annotate({ErrorKind::invalid_argument,
                     "accel cannot be called from a host function, a print sink or a stream "
                     "callback, because a kernel may be waiting for it; hand the work to another "
                     "thread"});
}

Error Gate::annotate(const Error& error) const {
    if (error.message().starts_with(device_id_ + ": ")) {
        return error;
    }
    const bool is_lost = error.kind() == ErrorKind::device_lost;
    return prefixed(
        is_lost ? device_id_ + ": the device is lost until the process ends" : device_id_, error);
}

void Gate::drop(Dropped dropped, Drop kind) noexcept {
    // At exit another thread does the waiting, so that this one can give up.
    const bool must_end_soon = kind == Drop::may_wait && this_thread_is_ending();
    if (is_open() && !must_end_soon) {
        dropped.destroy(dropped.object);
        return;
    }
    if (!is_usable() || !cleanup_worker().post(
                            [this, dropped, kind]() mutable { drop(std::move(dropped), kind); })) {
        abandon(new (std::nothrow) Dropped(std::move(dropped)));
    } else if (must_end_soon && !CallbackScope::is_active()) {
        dropped.owner.reset();
        cleanup_worker().wait_until_idle(exit_deadline());
    }
}

void Gate::defer(const Result<>& result) noexcept {
    if (result) {
        return;
    }
    const std::lock_guard lock(mutex_);
    // A lost device fails every destructor in the same way.
    const auto is_same = [&](const Error& known) {
        return known.message() == result.assume_error().message();
    };
    try {
        if (std::ranges::none_of(deferred_, is_same)) {
            deferred_.push_back(result.assume_error());
        }
    } catch (const std::bad_alloc&) {
        lacked_memory_to_defer_ = true;
    }
}

Result<> Gate::take_deferred() {
    const std::lock_guard lock(mutex_);
    if (deferred_.empty()) {
        return std::exchange(lacked_memory_to_defer_, false) ? Result<>(host_is_out_of_memory())
                                                             : success();
    }
    Error oldest = std::move(deferred_.front());
    deferred_.pop_front();
    return oldest;
}

void Gate::note_lost(const Error& error) {
    const std::lock_guard lock(mutex_);
    if (!is_lost_) {
        lost_ = error;
        is_lost_ = true;
    }
}

} // namespace accel::detail
