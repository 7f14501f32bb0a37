#include "api/handles.hpp"

namespace accel::detail {

Error moved_from(const char* type) noexcept {
    return without_throwing([&]() -> Result<> {
               return fail(ErrorKind::invalid_argument,
                           "this {} has been moved from, and refers to nothing: copy it instead",
                           type);
           })
        .assume_error();
}

Result<> with_borrowed_target(StreamState& stream, FunctionRef<Result<>(Target&)> body) {
    DeviceState& device = stream.device;
    InteropDriver& interop = *device.driver->interop();
    ACCEL_TRY(const bool is_capturing, interop.is_capturing(stream.queue->handle()));
    if (!is_capturing) {
        return body(*stream.target);
    }
    CapturedStream captured(device.queue_parts, device.user_captures, stream.queue->handle());
    return interop.during_capture([&] { return body(captured); });
}

Stream make_stream(DeviceState& device, std::shared_ptr<Target> target, Queue* queue,
                   bool is_borrowed) {
    std::unique_ptr<StreamState> state(
        new StreamState{device, std::move(target), queue, is_borrowed});
    return Access::make<Stream>(
        device.gate.share(std::move(state), is_borrowed ? Drop::never_waits : Drop::may_wait));
}

} // namespace accel::detail
