#include "device_state.hpp"

#include "embedded.hpp"
#include "staging.hpp"
#include "stream_state.hpp"

namespace accel::detail {
namespace {

void destroy(DeviceState* device) noexcept {
    if (device->is_usable() && !is_serving()) {
        delete device;
    } else if (!device->is_usable() || !janitor().post([device] { destroy(device); })) {
        abandon(device);
    }
}

} // namespace

DeviceState::DeviceState(Platform& platform, std::shared_ptr<Driver> driver, DeviceInfo info)
    : platform_(platform), driver_(std::move(driver)), info_(std::move(info)),
      kernels_(std::make_unique<EmbeddedKernels>(*this)),
      staging_(std::make_unique<Staging>(*this)) {}

DeviceState::~DeviceState() = default;

std::shared_ptr<DeviceState> DeviceState::create(Platform& platform, std::shared_ptr<Driver> driver,
                                                 DeviceInfo info) {
    return {new DeviceState(platform, std::move(driver), std::move(info)), destroy};
}

Error DeviceState::refusal() const {
    if (const char* reason = disabled_) {
        return annotate({ErrorKind::no_device, reason});
    }
    return annotate({ErrorKind::invalid_argument,
                     "accel cannot be called from a host function, a print sink or a stream "
                     "callback, because a kernel may be waiting for it; hand the work to another "
                     "thread"});
}

Error DeviceState::annotate(const Error& error) const {
    if (error.message().starts_with(info_.id + ": ")) {
        return error;
    }
    if (error.kind() != ErrorKind::device_lost) {
        return prefixed(info_.id, error);
    }
    return {error.kind(),
            to_text("{}: the device is lost until the process ends: {}. Look for a bad pointer "
                    "in a kernel (ACCEL_DEVICE=cpu with AddressSanitizer finds it), or for "
                    "recursion deeper than Device::set_stack_size allows",
                    info_.id, error.message()),
            error.vendor_code()};
}

Result<> DeviceState::require(bool capability, std::string_view what) const {
    if (!capability) {
        return fail(ErrorKind::unsupported, "{} is unsupported on {}", what, info_.name);
    }
    return success();
}

Result<> DeviceState::set_stack_size(std::size_t recursion) {
    ACCEL_TRY(require(info_.capabilities.stack_size, "setting the stack size"));
    const std::lock_guard lock(stack_mutex_);
    ACCEL_TRY(driver_->set_stack_size(std::max(recursion, recursion + largest_frame_)));
    recursion_bytes_ = recursion;
    return success();
}

Result<> DeviceState::make_room_for_frame(std::size_t bytes) {
    // Raising the limit costs memory for every resident thread, which a small frame is not worth.
    constexpr std::size_t small_frame = 512;
    const std::lock_guard lock(stack_mutex_);
    if (info_.capabilities.stack_size && bytes > std::max(small_frame, largest_frame_)) {
        ACCEL_TRY(driver_->set_stack_size(recursion_bytes_ + bytes));
        largest_frame_ = bytes;
    }
    return success();
}

void DeviceState::defer(const Result<>& result) {
    if (!result) {
        const std::lock_guard lock(mutex_);
        deferred_ = deferred_.value_or(result.error());
    }
}

Result<std::unique_ptr<StreamState>> DeviceState::make_stream(Priority priority) {
    const int level = info_.capabilities.stream_priorities ? static_cast<int>(priority) : 0;
    ACCEL_TRY(auto* handle, driver_->create_stream(level));
    return std::make_unique<StreamState>(*this, std::make_shared<Timeline>(driver_, handle, true));
}

std::shared_ptr<StreamState> DeviceState::enrol(std::shared_ptr<StreamState> stream) {
    const std::lock_guard lock(mutex_);
    std::erase_if(streams_, [](const auto& known) { return known.expired(); });
    std::erase_if(timelines_, [](const auto& timeline) { return timeline->is_closed(); });
    streams_.push_back(stream);
    timelines_.push_back(stream->timeline());
    return stream;
}

Result<std::shared_ptr<StreamState>> DeviceState::create_stream(Priority priority) {
    ACCEL_TRY(auto stream, make_stream(priority));
    return enrol(share(std::move(stream)));
}

Result<std::shared_ptr<StreamState>> DeviceState::adopt_stream(StreamHandle handle) {
    ACCEL_TRY(require(info_.capabilities.native_handles, "adopting a stream"));
    if (handle == nullptr) {
        return fail(ErrorKind::invalid_argument,
                    "the null stream cannot be adopted: pass a stream that you created");
    }
    ACCEL_TRY(const bool owned, driver_->owns(handle));
    if (!owned) {
        return fail(ErrorKind::invalid_argument, "the stream belongs to another device or context");
    }
    auto timeline = std::make_shared<Timeline>(driver_, handle, false);
    return enrol(share(std::make_unique<StreamState>(*this, std::move(timeline))));
}

std::vector<std::shared_ptr<StreamState>> DeviceState::streams() {
    std::vector<std::shared_ptr<StreamState>> alive;
    const std::lock_guard lock(mutex_);
    for (const auto& known : streams_) {
        if (auto stream = known.lock()) {
            alive.push_back(std::move(stream));
        }
    }
    return alive;
}

std::vector<Use> DeviceState::all_work() {
    std::vector<std::shared_ptr<Timeline>> timelines;
    {
        const std::lock_guard lock(mutex_);
        timelines = timelines_;
    }
    std::vector<Use> work;
    for (auto& timeline : timelines) {
        const Position end = timeline->end();
        if (!timeline->has_reached(end)) {
            work.push_back({std::move(timeline), end});
        }
    }
    return work;
}

Result<std::shared_ptr<StreamState>> DeviceState::borrow_stream() {
    {
        const std::lock_guard lock(mutex_);
        if (!idle_streams_.empty()) {
            auto stream = std::move(idle_streams_.back());
            idle_streams_.pop_back();
            return stream;
        }
    }
    ACCEL_TRY(auto stream, make_stream(Priority::normal));
    stream->is_borrowed = true;
    return enrol(std::move(stream));
}

Result<> DeviceState::finish_run(std::shared_ptr<StreamState> stream, const Result<>& submitted) {
    const Result<> waited = stream->wait();
    // Work that could not be waited for may still use the caller's memory; closing waits again.
    if (stream->timeline()->has_reached(stream->timeline()->submitted())) {
        const std::lock_guard lock(mutex_);
        idle_streams_.push_back(std::move(stream));
    }
    return submitted ? waited : submitted;
}

Result<> DeviceState::wait() {
    FirstError first;
    first.note(wait_for(all_work()));
    for (const auto& stream : streams()) {
        // A borrowed stream's errors belong to its borrower.
        if (!stream->is_borrowed) {
            first.note(stream->wait());
        }
    }
    const std::lock_guard lock(mutex_);
    if (first.result() && deferred_) {
        return *std::exchange(deferred_, std::nullopt);
    }
    return first.result();
}

} // namespace accel::detail
