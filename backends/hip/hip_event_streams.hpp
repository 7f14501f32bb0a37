// HIP 6 reads the stream that an event was last recorded on whenever it is asked about the event,
// even if that stream has been destroyed. This keeps such calls from being made.
#pragma once

#include "hip_api.hpp"

#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace accel::detail::hip {

/// Knows the stream of each event. Any thread may use it.
class EventStreams {
public:
    explicit EventStreams(const Api& api) : api_(api) {}

    /// For a stream that accel creates. Any other is the program's, and may go without notice.
    void add(hipStream_t stream) {
        const std::lock_guard lock(mutex_);
        own_.insert_or_assign(stream, std::make_shared<Life>(stream, true));
    }

    /// Before the stream is destroyed. Its work has ended, so the calls that this waits for are
    /// about to return.
    void remove(hipStream_t stream) {
        std::unique_lock lock(mutex_);
        const auto node = own_.extract(stream);
        lock.unlock();
        if (node) {
            const std::lock_guard alone(node.mapped()->in_use);
            node.mapped()->has_ended = true;
        }
    }

    void note_recording(hipEvent_t event, hipStream_t stream) {
        const std::lock_guard lock(mutex_);
        const auto found = own_.find(stream);
        recorded_[event] =
            found != own_.end() ? found->second : std::make_shared<Life>(stream, false);
    }

    void forget(hipEvent_t event) {
        const std::lock_guard lock(mutex_);
        recorded_.erase(event);
    }

    /// Returns `call()`, or else `reached` if the event's stream is gone: HIP destroys a stream
    /// only once its work has ended.
    template <class Outcome, class Call>
    Outcome unless_gone(hipEvent_t event, const Outcome& reached, const Call& call) {
        const std::shared_ptr<Life> life = life_of(event);
        if (!life) {
            return call();
        }
        const std::shared_lock lock(life->in_use);
        const bool is_gone = life->is_own ? life->has_ended : api_.has_destroyed(life->stream);
        return is_gone ? reached : call();
    }

private:
    struct Life {
        Life(hipStream_t handle, bool own) : stream(handle), is_own(own) {}

        hipStream_t stream;
        bool is_own;
        std::shared_mutex in_use;
        bool has_ended = false;
    };

    std::shared_ptr<Life> life_of(hipEvent_t event) {
        const std::lock_guard lock(mutex_);
        const auto found = recorded_.find(event);
        return found != recorded_.end() ? found->second : nullptr;
    }

    const Api& api_;
    std::mutex mutex_;
    std::unordered_map<hipStream_t, std::shared_ptr<Life>> own_;
    std::unordered_map<hipEvent_t, std::shared_ptr<Life>> recorded_;
};

} // namespace accel::detail::hip
