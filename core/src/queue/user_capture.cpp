#include "queue/user_capture.hpp"

namespace accel::detail {
namespace {

Error cannot_capture(ErrorKind kind, std::string_view what) {
    return fail(kind,
                "{} cannot be captured into a graph of your own, which takes launches, fills and "
                "copies between the device's buffers",
                what);
}

} // namespace

Result<Queue*> CapturedStream::queue(std::string_view action) {
    return cannot_capture(ErrorKind::invalid_argument, action);
}

Result<> UserCaptures::submit(StreamHandle stream, const Needs& needs, const Command& command) {
    ACCEL_TRY(require(device_.graphs != nullptr, "capturing accel's work with this driver",
                      device_.memory.info));
    if (needs.is_callback || !needs.callables.empty()) {
        return cannot_capture(ErrorKind::unsupported, "a callback or a host function");
    }
    if (needs.is_cooperative && !device_.memory.traits.captures_cooperative_launches) {
        return cannot_capture(ErrorKind::unsupported, "a cooperative launch on this device");
    }
    if ((needs.uses & uses_heap) != 0) {
        return cannot_capture(ErrorKind::unsupported, "a kernel that allocates");
    }
    const std::lock_guard lock(mutex_);
    if (!services_) {
        services_ = std::make_shared<Services>(device_.services, timeline_);
    }
    for (const BufferUse& use : needs.buffers) {
        if (use.bytes.owner != nullptr && !use.bytes.owner->is_borrowed) {
            kept_.insert(use.bytes.owner->shared_from_this());
        }
    }
    timeline_.advance();
    const Point point{&timeline_, timeline_.submitted()};
    if (needs.uses != 0) {
        ACCEL_TRY(services_->prepare(needs.uses, {}, point.position));
        services_->start_serving(false);
        is_used_ = true;
    }
    return command.issue({device_.driver, stream, point, services_, launch_number(point.position)});
}

Result<> UserCaptures::collect() {
    if (!is_used_) [[likely]] {
        return success();
    }
    const Position end = timeline_.submitted();
    services_->read_faults(end);
    services_->deliver_all_text();
    if (timeline_.failures().any()) {
        ACCEL_TRY(services_->rearm_faults());
    }
    return timeline_.failures().take_through(end);
}

void UserCaptures::release_memory() {
    std::set<std::shared_ptr<Allocation>> released;
    const std::lock_guard lock(mutex_);
    released.swap(kept_);
}

} // namespace accel::detail
