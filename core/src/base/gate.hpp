// What every public call on a device, and every drop of one of its handles, passes through.
#pragma once

#include "base/errors.hpp"
#include "base/process.hpp"
#include "base/serial_worker.hpp"

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

namespace accel::detail {

/// Marks a thread while it runs a host function, a print sink or a stream callback. A kernel may be
/// waiting for that code and the driver for the kernel, so the thread must not call the driver.
class CallbackScope {
public:
    CallbackScope() noexcept;
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;
    ~CallbackScope();

    static bool is_active() noexcept;

private:
    bool outer_;
};

/// Runs the destructors that the dropping thread may not.
inline SerialWorker& cleanup_worker() { return process_wide<SerialWorker>(); }

/// Whether an object's destructor may wait for the device's work.
enum class Drop { never_waits, may_wait };

/// One for each open device. Any thread may use it.
class Gate {
public:
    explicit Gate(std::string device_id);

    /// Names the object that holds the gate, which each shared object then keeps alive.
    void set_owner(std::weak_ptr<void> owner) { owner_ = std::move(owner); }

    /// Runs a public call: refuses one that cannot be made, turns a lack of memory into an error,
    /// and names the device in each error.
    template <class Body>
    auto call(const Body& body) -> decltype(body()) {
        return without_throwing([&]() -> decltype(body()) {
            if (!is_open()) [[unlikely]] {
                return refusal();
            }
            auto result = body();
            if (!result) [[unlikely]] {
                return annotate(result.assume_error());
            }
            return result;
        });
    }

    /// Whether this thread may use the device now.
    [[nodiscard]] bool is_open() const noexcept {
        return is_usable() && !CallbackScope::is_active();
    }

    /// Gives an object to the user. It keeps the device open, and can be dropped from any thread.
    template <class T>
    std::shared_ptr<T> share(std::unique_ptr<T> object, Drop kind = Drop::may_wait) {
        return {object.release(), [this, kind, owner = owner_.lock()](T* dropped) mutable {
                    drop(dropped, std::move(owner), kind);
                }};
    }

    /// Deletes an object, and then lets go of `owner`, on a thread that may do so. The object may
    /// hold this gate.
    template <class T>
    void drop(T* object, std::shared_ptr<void> owner, Drop kind) noexcept {
        drop({object, [](void* erased) { delete static_cast<T*>(erased); }, std::move(owner)},
             kind);
    }

    /// Keeps an error that a destructor cannot return, for Device::wait.
    void defer(const Result<>& result) noexcept;
    /// The oldest of those, once.
    Result<> take_deferred();

    /// Remembers that the device is lost. Its work then counts as ended, but not as done.
    void note_lost(const Error& error);
    /// That error, if there was one.
    [[nodiscard]] Result<> check_not_lost() const {
        return is_lost_.load(std::memory_order_acquire) ? Result<>(lost_) : success();
    }

    /// Once the driver shuts down, calls fail and destructors do nothing.
    void shut() noexcept { is_shut_ = true; }

private:
    struct Dropped {
        void* object;
        void (*destroy)(void*);
        std::shared_ptr<void> owner;
    };

    [[nodiscard]] bool is_usable() const noexcept {
        return !is_shut_.load(std::memory_order_acquire) && generation_ == process_generation();
    }
    void drop(Dropped dropped, Drop kind) noexcept;
    [[gnu::cold, nodiscard]] Error refusal() const;
    [[gnu::cold, nodiscard]] Error annotate(const Error& error) const;

    const std::string device_id_;
    const unsigned generation_ = process_generation();
    std::weak_ptr<void> owner_;
    std::atomic<bool> is_shut_ = false;

    std::mutex mutex_;
    std::deque<Error> deferred_;
    bool lacked_memory_to_defer_ = false;
    std::atomic<bool> is_lost_ = false;
    Error lost_;
};

/// Why a forked child, and a process that is exiting, cannot use a device.
inline constexpr const char* refusal_after_fork =
    "a forked child cannot use a device or a GPU driver that its parent opened; open it only after "
    "the fork, or exec";
inline constexpr const char* refusal_at_exit =
    "the process is exiting, and the driver has shut down";

} // namespace accel::detail
