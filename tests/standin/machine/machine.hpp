// The strict machine behind every stand-in driver: two devices that do the work they are given, and
// end the process at the first call that breaks a vendor's contract.
#pragma once

#include "../control.hpp"
#include "objects.hpp"
#include "rules.hpp"

#include <sys/types.h>

#include <array>
#include <condition_variable>
#include <map>
#include <mutex>

namespace accel::standin {

/// Where the vendors and their releases differ.
struct Personality {
    Backend vendor = Backend::cuda;
    /// As the driver reports it.
    int version = 0;
    /// The newest PTX (major * 10 + minor) or AMD code object that loads.
    int newest_image = 0;
    bool captures_launches = true;
};

/// Each stand-in library defines this once.
extern const Personality personality;

inline bool is_hip() { return personality.vendor == Backend::hip; }

inline constexpr int max_devices = 2;
inline constexpr int max_block_threads = 1024;
inline constexpr int kernel_registers = 32;
inline int max_block_z() { return is_hip() ? 1024 : 64; }
inline int max_grid_yz() { return is_hip() ? 65536 : 65535; }
inline int max_shared_bytes() { return is_hip() ? 64 << 10 : 227 << 10; }

/// What an injected failure leaves of a call.
enum class OnFailure {
    does_nothing,
    /// For a call that ends something or waits: its caller has no other way to get that done.
    takes_effect,
};

/// Methods are called only from within `enter`. They throw Refusal.
class Machine {
public:
    /// Runs one driver call under the machine's lock, and returns its code.
    static int enter(const char* symbol, OnFailure on_failure,
                     const std::function<void(Machine&)>& body);

    // machine.cpp
    void initialize();
    [[nodiscard]] int device_count() const;
    /// Refuses an ordinal that is no device.
    [[nodiscard]] const Hardware& hardware(int device) const;
    /// The calling thread's device. On CUDA it is -1 until the thread chooses one.
    static int& current();
    /// CUDA's references to a device's primary context.
    int& retained(int device);
    /// The current device, which must exist and not be lost.
    [[nodiscard]] int device() const;

    // memory.cpp
    [[nodiscard]] std::size_t total_memory() const;
    [[nodiscard]] std::size_t free_memory() const;
    void* allocate(Memory kind, std::size_t bytes);
    void release(void* address, std::initializer_list<Memory> kinds);
    void register_host(void* address, std::size_t bytes);
    void* device_pointer(void* host);
    /// Nothing for plain host memory.
    [[nodiscard]] std::optional<Memory> kind_at(const void* address) const;
    [[nodiscard]] bool can_reach_peer(int device, int peer) const;
    void enable_peer(int peer);
    void copy(void* stream, const detail::CopyRequest& request);
    void fill(void* stream, void* address, std::uint32_t value, std::size_t unit,
              std::size_t count);

    // streams.cpp
    void* create_stream(bool non_blocking);
    void destroy_stream(void* stream);
    /// -1 for a handle that is no stream.
    [[nodiscard]] int device_of_stream(void* stream) const;
    /// Without `block`, refuses with not_ready where it would wait.
    void finish_stream(void* stream, bool block);
    void order_after(void* stream, void* event);
    void call_back(void* stream, std::function<void(Code)> callback);
    void* create_event(bool timed);
    void record(void* event, void* stream);
    void finish_event(void* event, bool block);
    float milliseconds_between(void* start, void* end);
    void begin_capture(void* stream, bool relaxed);
    bool is_capturing(void* stream);
    void* end_capture(void* stream);
    void* instantiate(void* graph);
    void replay(void* executable, void* stream);

    // modules.cpp
    /// Refuses what this driver and device cannot run.
    [[nodiscard]] detail::Image parse(std::span<const std::byte> bytes) const;
    void* load(const void* image);
    void unload(void* module);
    void* function(void* module, const char* symbol);
    detail::Region global(void* module, const char* symbol);
    int blocks_per_compute_unit(void* function, int threads, std::size_t shared_bytes);
    [[nodiscard]] std::size_t stack_size() const;
    void set_stack_size(std::size_t bytes);
    void launch(void* stream, void* function, Dispatch dispatch, void** parameters, void** extra);

    /// Gives an object of the current device a handle that is never used again.
    template <class T>
    void* add(const std::shared_ptr<T>& object) {
        object->noun = T::name;
        object->device = device();
        void* handle = reinterpret_cast<void*>(++handles_made_ << 8);
        objects_.emplace(handle, object);
        return handle;
    }

    /// The live object behind a handle, which must belong to the current device.
    template <class T>
    std::shared_ptr<T> get(void* handle) const {
        auto object = get_on_any_device<T>(handle);
        demand_current(*object);
        return object;
    }

    template <class T>
    void remove(void* handle) {
        end(*get<T>(handle));
        objects_.erase(handle);
    }

private:
    struct DeviceState {
        int retained = 0;
        std::atomic<bool> lost = false;
        std::size_t used = 0;
        bool reaches_peer = false;
        std::uint32_t stack_bytes = 1024;
        /// Made on first use.
        std::shared_ptr<Stream> default_stream;
    };

    template <class T>
    std::shared_ptr<T> get_on_any_device(void* handle) const {
        demand(handle != nullptr, "the null {} was used", T::name);
        const auto found = objects_.find(handle);
        demand(found != objects_.end(), "a {} was used after its end, or never made", T::name);
        demand(std::string_view(found->second->noun) == T::name, "a {} was passed as a {}",
               found->second->noun, T::name);
        return std::static_pointer_cast<T>(found->second);
    }

    /// Calls `work` with the lock released.
    template <class F>
    auto unlocked(const F& work) {
        mutex_.unlock();
        const struct Relock {
            std::mutex& mutex;
            ~Relock() { mutex.lock(); }
        } relock{mutex_};
        return work();
    }

    static Machine& instance();
    static bool& in_callback();
    DeviceState& state(int device) { return devices_.at(static_cast<std::size_t>(device)); }
    [[nodiscard]] const DeviceState& state(int device) const {
        return devices_.at(static_cast<std::size_t>(device));
    }
    void tear_down();
    void demand_current(const Object& object) const;
    /// No work may still use the object.
    void end(Object& object);

    /// Streams and modules need a little of the device's memory too.
    void demand_room() const;
    void track(void* address, Memory kind, std::size_t bytes);
    /// Null for plain host memory. The range must not run past the allocation's end.
    [[nodiscard]] std::shared_ptr<Allocation> allocation_at(const void* address,
                                                            std::size_t bytes) const;

    /// Null is the current device's default stream.
    std::shared_ptr<Stream> stream_at(void* handle);
    std::shared_ptr<Stream> live_stream(void* handle);
    /// Null if the stream captured the work.
    std::shared_ptr<Step> enqueue(Stream& stream, Work work);
    void serve(Stream& stream);
    void finish(const std::shared_ptr<Step>& step, bool block);
    void finish_device();
    void forget_finished_work();

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::unique_ptr<Engine> engine_;
    Hardware hardware_;
    std::atomic<pid_t> process_ = 0;
    bool torn_down_ = false;
    /// Whether the call that last took the lock is to return an injected failure.
    bool failing_ = false;
    std::array<DeviceState, max_devices> devices_;
    std::uintptr_t handles_made_ = 0;
    std::map<void*, std::shared_ptr<Object>> objects_;
    std::map<std::uintptr_t, std::shared_ptr<Allocation>> allocations_;
    /// Work counts as pending until the host could know that it has ended, through a wait, a query
    /// or a callback. So an early free is caught even when the work happens to win the race.
    std::vector<std::shared_ptr<Step>> pending_;
};

Control& control();

} // namespace accel::standin
