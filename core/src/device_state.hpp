// One open device, and what its handles share.
#pragma once

#include "errors.hpp"
#include "heap.hpp"
#include "pool.hpp"
#include "print/sink.hpp"
#include "serving.hpp"

#include <accel/device.hpp>

#include <optional>

namespace accel::detail {

class EmbeddedKernels;
class Staging;

class DeviceState : public std::enable_shared_from_this<DeviceState> {
public:
    static std::shared_ptr<DeviceState> create(Platform& platform, std::shared_ptr<Driver> driver,
                                               DeviceInfo info);
    DeviceState(const DeviceState&) = delete;
    DeviceState& operator=(const DeviceState&) = delete;
    ~DeviceState();

    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] Platform& platform() const { return platform_; }
    [[nodiscard]] Driver& driver() const { return *driver_; }
    Pool& pool() { return pool_; }
    Sink& sink() { return sink_; }
    Heaps& heaps() { return heaps_; }
    EmbeddedKernels& kernels() { return *kernels_; }
    Staging& staging() { return *staging_; }

    /// Wraps each public call: refuses one that cannot be made, and names the device in its error.
    template <class Body>
    auto call(Body&& body) -> decltype(body()) {
        if (!is_usable() || is_serving()) [[unlikely]] {
            return refusal();
        }
        try {
            auto result = body();
            if (!result) [[unlikely]] {
                return annotate(result.assume_error());
            }
            return result;
        } catch (const std::bad_alloc&) {
            return annotate({ErrorKind::out_of_memory, "the host is out of memory"});
        } catch (const std::system_error& error) {
            return annotate(fail(ErrorKind::out_of_memory,
                                 "the system refused a thread or a lock: {}", error.what()));
        }
    }

    /// An "unsupported" error unless the capability is there.
    Result<> require(bool capability, std::string_view what) const;

    /// `recursion` is the stack beyond a kernel's own frame. Where calls recurse, a driver sizes
    /// the stack for that frame alone, so a large frame is added to the limit here.
    Result<> set_stack_size(std::size_t recursion);
    Result<> make_room_for_frame(std::size_t bytes);

    /// Gives an object to the user. It keeps the device open, and can be dropped from any thread.
    template <class T>
    std::shared_ptr<T> share(std::unique_ptr<T> object) {
        return {object.release(), [device = shared_from_this()](T* dropped) mutable {
                    dispose(dropped, std::move(device));
                }};
    }

    /// Keeps an error that a destructor cannot return, for Device::wait.
    void defer(const Result<>& result);

    Result<std::shared_ptr<StreamState>> create_stream(Priority priority);
    Result<std::shared_ptr<StreamState>> adopt_stream(StreamHandle handle);
    std::vector<std::shared_ptr<StreamState>> streams();

    /// Runs `body(stream)` on an idle stream that no other caller shares, and waits for it.
    template <class Body>
    Result<> run(Body&& body) {
        ACCEL_TRY(auto stream, borrow_stream());
        const Result<> submitted = body(*stream);
        return finish_run(std::move(stream), submitted);
    }

    /// All unfinished work, that of streams which are being dropped included.
    std::vector<Use> all_work();
    Result<> wait();

    /// After a fork, or once the driver shuts down: calls fail, and destructors do nothing.
    void disable(const char* reason) { disabled_ = reason; }
    [[nodiscard]] bool is_usable() const { return disabled_.load() == nullptr; }

private:
    DeviceState(Platform& platform, std::shared_ptr<Driver> driver, DeviceInfo info);

    template <class T>
    static void dispose(T* object, std::shared_ptr<DeviceState> owner) noexcept {
        if (owner->is_usable() && !is_serving()) {
            delete object;
        } else if (!owner->is_usable() || !janitor().post([object, owner]() mutable {
                       dispose(object, std::move(owner));
                   })) {
            abandon(object);
            abandon(new (std::nothrow) std::shared_ptr<DeviceState>(std::move(owner)));
        }
    }

    [[gnu::cold]] Error refusal() const;
    [[gnu::cold]] Error annotate(const Error& error) const;
    Result<std::unique_ptr<StreamState>> make_stream(Priority priority);
    std::shared_ptr<StreamState> enrol(std::shared_ptr<StreamState> stream);
    Result<std::shared_ptr<StreamState>> borrow_stream();
    Result<> finish_run(std::shared_ptr<StreamState> stream, const Result<>& submitted);

    Platform& platform_;
    const std::shared_ptr<Driver> driver_;
    const DeviceInfo info_;
    std::atomic<const char*> disabled_ = nullptr;

    std::mutex stack_mutex_;
    std::size_t recursion_bytes_ = 1024;
    std::size_t largest_frame_ = 0;

    /// Never held across a driver call.
    std::mutex mutex_;
    std::optional<Error> deferred_;
    std::vector<std::weak_ptr<StreamState>> streams_;
    std::vector<std::shared_ptr<Timeline>> timelines_;

    // Each of these may use the ones above it when it is destroyed.
    Sink sink_;
    Pool pool_{*this};
    Heaps heaps_{*this};
    std::unique_ptr<EmbeddedKernels> kernels_;
    std::unique_ptr<Staging> staging_;
    std::vector<std::shared_ptr<StreamState>> idle_streams_;
};

inline DeviceState& state_of(const Device& device) { return *Access::state(device); }

} // namespace accel::detail
