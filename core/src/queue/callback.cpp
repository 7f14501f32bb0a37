// Stream callbacks.
#include "queue/commands.hpp"

namespace accel::detail {
namespace {

/// Owns itself from when it is enqueued until it has run.
class PendingCallback final : public StreamCallback {
public:
    PendingCallback(const Placement& placement, Callable<void()> function)
        : services_(*placement.services), point_(placement.point), function_(std::move(function)) {}

    void run(bool completed) noexcept override {
        const CallbackScope scope;
        const std::unique_ptr<PendingCallback> self(this);
        if (!completed) {
            return;
        }
        // Not its own position, which in a graph covers the work after it too.
        point_.timeline->note_reached(point_.position - 1);
        point_.timeline->deliver(point_.position - 1);
        try {
            function_();
        } catch (...) {
            services_.add_failure(point_.position, [] {
                return fail(ErrorKind::callback, "a stream callback threw: {}",
                            current_exception_text());
            });
        }
    }

private:
    Services& services_;
    Point point_;
    Callable<void()> function_;
};

} // namespace

Result<> submit_callback(Target& target, const Callable<void()>& callback) {
    const CommandOf command([callback](const Placement& placement) -> Result<> {
        auto pending = std::make_unique<PendingCallback>(placement, callback);
        ACCEL_TRY(placement.driver.call_back(placement.stream, *pending));
        static_cast<void>(pending.release()); // NOLINT(bugprone-unused-return-value)
        return success();
    });
    return target.submit({.may_stall = true, .is_callback = true}, command);
}

} // namespace accel::detail
