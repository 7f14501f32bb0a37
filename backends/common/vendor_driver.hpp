// The calls that CUDA and HIP make alike. A backend derives from this and adds those that differ.
#pragma once

#include "base/threads.hpp"
#include "vendor_api.hpp"

namespace accel::detail {

/// What is read of a device when it opens.
struct VendorFacts {
    const char* architectures_setting;
    std::uint32_t wave_size;
    std::size_t max_pitch;
    /// Kernels can use any of the host's memory.
    bool reaches_pageable_memory;
    int ordinal;
};

/// `Api` is the vendor's table. Beside the entry points it names the vendor's types and constants.
template <class Api>
class VendorDriver : public Driver, public ModuleDriver, public GraphDriver, public InteropDriver {
protected:
    using Context = typename Api::Context;

    VendorDriver(const Api& api, Context context, const VendorFacts& facts)
        : api_(api), context_(context), facts_(facts) {}

    /// Runs `work` with this device current. Going back can fail only if the caller's context is
    /// gone, and must not turn work that was done into an error.
    template <class Work>
    auto in_context(const Work& work) -> decltype(work()) {
        Context previous{};
        ACCEL_TRY(api_(api_.get_current, &previous));
        if (previous == context_) {
            return work();
        }
        ACCEL_TRY(api_(api_.set_current, context_));
        const struct Restore {
            const Api& api;
            Context context;
            ~Restore() { static_cast<void>(api.set_current.function(context)); }
        } restore{api_, previous};
        return work();
    }

    template <class Function, class... Args>
    Result<> call(const EntryPoint<Function>& entry, Args... args) {
        return in_context([&] { return api_(entry, args...); });
    }

    static auto native(StreamHandle handle) {
        return reinterpret_cast<typename Api::Stream>(handle);
    }
    static auto native(EventHandle handle) { return reinterpret_cast<typename Api::Event>(handle); }
    static auto native(ModuleHandle handle) {
        return reinterpret_cast<typename Api::Module>(handle);
    }
    static auto native(FunctionHandle handle) {
        return reinterpret_cast<typename Api::Function>(handle);
    }
    static auto native(GraphHandle handle) {
        return reinterpret_cast<typename Api::Executable>(handle);
    }
    static auto on_device(const void* address) {
        return reinterpret_cast<typename Api::Pointer>(const_cast<void*>(address));
    }

    /// A copy of one row.
    virtual Result<> copy_row(StreamHandle stream, const CopyRequest& request) = 0;
    /// A copy of several in one call. False means that the driver refuses these pitches.
    virtual Result<bool> copy_rows(StreamHandle stream, const CopyRequest& request) = 0;
    /// These three are called with the device current.
    virtual Result<> instantiate(typename Api::Executable* executable,
                                 typename Api::Graph graph) = 0;
    virtual Result<bool> owns(StreamHandle stream) = 0;
    /// Reach::host_only for an address that the driver does not know.
    virtual Result<Reach> known_reach(const void* address) = 0;

    const Api& api_;
    const Context context_;

public:
    [[nodiscard]] DeviceTraits traits() const override {
        return {.threads_in_step = facts_.wave_size,
                .groups_per_compute_unit = 32,
                .architectures_setting = facts_.architectures_setting};
    }
    ModuleDriver* modules() override { return this; }
    GraphDriver* graphs() override { return api_.can_capture() ? this : nullptr; }
    InteropDriver* interop() override { return this; }

    Result<std::size_t> free_memory() override {
        std::size_t free = 0;
        std::size_t total = 0;
        ACCEL_TRY(call(api_.memory_info, &free, &total));
        return free;
    }

    Result<void*> allocate(MemoryKind kind, std::size_t bytes) override {
        if (kind == MemoryKind::pinned) {
            void* address = nullptr;
            ACCEL_TRY(call(api_.allocate_pinned, &address, bytes, Api::pinned_flags));
            return address;
        }
        typename Api::Pointer address{};
        ACCEL_TRY(kind == MemoryKind::managed
                      ? call(api_.allocate_managed, &address, bytes, Api::managed_flags)
                      : call(api_.allocate, &address, bytes));
        return reinterpret_cast<void*>(address);
    }

    Result<> release(MemoryKind kind, void* address) override {
        return kind == MemoryKind::pinned ? call(api_.release_pinned, address)
                                          : call(api_.release, on_device(address));
    }

    Result<void*> register_host(void* address, std::size_t bytes) override {
        return in_context([&]() -> Result<void*> {
            ACCEL_TRY(api_(api_.register_host, address, bytes, Api::register_flags));
            typename Api::Pointer mapped{};
            if (auto found = api_(api_.mapped_address, &mapped, address, 0U); !found) {
                static_cast<void>(api_(api_.unregister_host, address));
                return found.error();
            }
            return reinterpret_cast<void*>(mapped);
        });
    }

    Result<> unregister_host(void* address) override { return call(api_.unregister_host, address); }

    Result<Reach> reach_of(const void* address) override {
        ACCEL_TRY(const Reach reach, in_context([&] { return known_reach(address); }));
        return reach == Reach::host_only && facts_.reaches_pageable_memory ? Reach::both : reach;
    }

    /// It asks each time, since a connection ends with the peer's context.
    Result<bool> connect(MemoryDriver& peer) override {
        const auto* const other = dynamic_cast<VendorDriver*>(&peer);
        if (other == nullptr) {
            return false;
        }
        int is_possible = 0;
        ACCEL_TRY(call(api_.can_reach_peer, &is_possible, facts_.ordinal, other->facts_.ordinal));
        if (is_possible == 0) {
            return false;
        }
        const Result<> enabled = call(api_.enable_peer, other->context_, 0U);
        if (!enabled && enabled.error().kind() == ErrorKind::device_lost) {
            return enabled.error();
        }
        // A driver may also refuse for lack of memory, or for too many peers.
        return enabled || enabled.error().vendor_code() == Api::peer_already_enabled;
    }

    Result<StreamHandle> create_stream(int priority) override {
        // A lower number is more urgent. CUDA's least is 0, so there low and normal coincide.
        int least = 0;
        int greatest = 0;
        if (priority != 0) {
            ACCEL_TRY(call(api_.priority_range, &least, &greatest));
        }
        const SignalsBlocked for_the_drivers_threads;
        typename Api::Stream stream = nullptr;
        ACCEL_TRY(call(api_.create_stream, &stream, Api::non_blocking_flags,
                       priority > 0 ? greatest : least));
        return reinterpret_cast<StreamHandle>(stream);
    }

    Result<> destroy(StreamHandle stream) override {
        return call(api_.destroy_stream, native(stream));
    }
    Result<> wait(StreamHandle stream) override { return call(api_.wait_stream, native(stream)); }
    Result<bool> is_done(StreamHandle stream) override {
        return query(api_.query_stream, native(stream));
    }

    Result<> copy(StreamHandle stream, const CopyRequest& request) override {
        if (request.rows > 1 &&
            std::max(request.to_pitch, request.from_pitch) <= facts_.max_pitch) {
            ACCEL_TRY(const bool is_copied, copy_rows(stream, request));
            if (is_copied) {
                return success();
            }
        }
        for (std::size_t row = 0; row < request.rows; ++row) {
            ACCEL_TRY(copy_row(
                stream, {static_cast<std::byte*>(request.to) + row * request.to_pitch,
                         static_cast<const std::byte*>(request.from) + row * request.from_pitch,
                         request.width, request.direction}));
        }
        return success();
    }

    Result<> fill(StreamHandle stream, void* address, std::uint32_t value, unsigned unit,
                  std::size_t count) override {
        const auto to = on_device(address);
        if (unit == 1) {
            return call(api_.fill_8, to, static_cast<std::uint8_t>(value), count, native(stream));
        }
        if (unit == 2) {
            return call(api_.fill_16, to, static_cast<std::uint16_t>(value), count, native(stream));
        }
        return call(api_.fill_32, to, static_cast<typename Api::Word>(value), count,
                    native(stream));
    }

    Result<> order_after(StreamHandle stream, EventHandle event) override {
        return call(api_.order_after, native(stream), native(event), 0U);
    }

    /// The newer call for host functions would never run one after a fault.
    Result<> call_back(StreamHandle stream, StreamCallback& callback) override {
        const auto run = [](typename Api::Stream, typename Api::Status status, void* data) {
            static_cast<StreamCallback*>(data)->run(status == typename Api::Status{});
        };
        const SignalsBlocked for_the_drivers_threads;
        return call(api_.call_back, native(stream), +run, &callback, 0U);
    }

    Result<EventHandle> create_event(bool timed) override {
        typename Api::Event event = nullptr;
        ACCEL_TRY(call(api_.create_event, &event, timed ? 0U : Api::untimed_flags));
        return reinterpret_cast<EventHandle>(event);
    }
    Result<> destroy(EventHandle event) override { return call(api_.destroy_event, native(event)); }
    Result<> record(EventHandle event, StreamHandle stream) override {
        return call(api_.record_event, native(event), native(stream));
    }
    Result<> wait(EventHandle event) override { return call(api_.wait_event, native(event)); }
    Result<bool> is_done(EventHandle event) override {
        return query(api_.query_event, native(event));
    }
    Result<double> seconds_between(EventHandle start, EventHandle end) override {
        float milliseconds = 0;
        ACCEL_TRY(call(api_.elapsed_time, &milliseconds, native(start), native(end)));
        return static_cast<double>(milliseconds) / 1000;
    }

    Result<FunctionFacts> facts(FunctionHandle function) override {
        const auto get = [&](auto attribute) -> Result<std::uint32_t> {
            int value = 0;
            ACCEL_TRY(call(api_.function_attribute, &value, attribute, native(function)));
            return static_cast<std::uint32_t>(value);
        };
        FunctionFacts found;
        ACCEL_TRY(found.max_threads_per_block, get(Api::max_threads_attribute));
        ACCEL_TRY(found.registers, get(Api::registers_attribute));
        ACCEL_TRY(found.static_shared_bytes, get(Api::shared_bytes_attribute));
        ACCEL_TRY(found.local_bytes, get(Api::local_bytes_attribute));
        return found;
    }

    Result<std::uint32_t> blocks_per_compute_unit(FunctionHandle function,
                                                  std::uint32_t block_threads,
                                                  std::size_t shared_bytes) override {
        int blocks = 0;
        ACCEL_TRY(call(api_.occupancy, &blocks, native(function), static_cast<int>(block_threads),
                       shared_bytes));
        return static_cast<std::uint32_t>(blocks);
    }

    Result<> unload(ModuleHandle module) override { return call(api_.unload, native(module)); }

    Result<FunctionHandle> function(ModuleHandle module, const char* symbol) override {
        typename Api::Function found = nullptr;
        ACCEL_TRY(call(api_.find_function, &found, native(module), symbol));
        return reinterpret_cast<FunctionHandle>(found);
    }

    Result<Region> global(ModuleHandle module, const char* symbol) override {
        typename Api::Pointer address{};
        std::size_t bytes = 0;
        ACCEL_TRY(call(api_.find_global, &address, &bytes, native(module), symbol));
        return Region{reinterpret_cast<void*>(address), bytes};
    }

    Result<std::size_t> stack_size() override {
        std::size_t bytes = 0;
        ACCEL_TRY(call(api_.get_limit, &bytes, Api::stack_size_limit));
        return bytes;
    }
    Result<> set_stack_size(std::size_t bytes) override {
        return call(api_.set_limit, Api::stack_size_limit, bytes);
    }

    Result<GraphHandle> capture(StreamHandle stream, FunctionRef<Result<>()> issue) override {
        return in_context([&]() -> Result<GraphHandle> {
            ACCEL_TRY(api_(api_.begin_capture, native(stream), Api::relaxed_capture));
            FirstError first;
            first.note(without_throwing(issue));
            typename Api::Graph graph = nullptr;
            first.note(api_(api_.end_capture, native(stream), &graph));
            typename Api::Executable executable = nullptr;
            if (first.result()) {
                first.note(instantiate(&executable, graph));
            }
            if (graph != nullptr) {
                static_cast<void>(api_(api_.destroy_graph, graph));
            }
            ACCEL_TRY(first.result());
            return reinterpret_cast<GraphHandle>(executable);
        });
    }
    Result<> replay(StreamHandle stream, GraphHandle graph) override {
        return call(api_.launch_graph, native(graph), native(stream));
    }
    Result<> destroy_graph(GraphHandle graph) override {
        return call(api_.destroy_executable, native(graph));
    }

    Result<> check_stream(StreamHandle stream) override {
        // Both vendors give it this handle.
        if (reinterpret_cast<std::uintptr_t>(stream) == 2) {
            return fail(ErrorKind::invalid_argument,
                        "the per-thread default stream is another stream on each thread, and a "
                        "Stream works from any: pass a stream that you created");
        }
        ACCEL_TRY(const bool is_owned, in_context([&] { return owns(stream); }));
        if (!is_owned) {
            return fail(ErrorKind::invalid_argument,
                        "the stream belongs to another device or context");
        }
        return success();
    }

    Result<bool> is_capturing(StreamHandle stream) override {
        // The default stream cannot be captured, and asking about it spoils others' captures.
        if (!api_.has_graphs || reinterpret_cast<std::uintptr_t>(stream) <= 1) {
            return false;
        }
        typename Api::CaptureStatus status{};
        ACCEL_TRY(call(api_.capture_status, native(stream), &status));
        return status != typename Api::CaptureStatus{};
    }

    Result<> during_capture(FunctionRef<Result<>()> body) override {
        auto mode = Api::relaxed_capture;
        ACCEL_TRY(call(api_.exchange_capture_mode, &mode));
        FirstError first;
        first.note(without_throwing(body));
        first.note(call(api_.exchange_capture_mode, &mode));
        return first.result();
    }

private:
    template <class Function, class Handle>
    Result<bool> query(const EntryPoint<Function>& entry, Handle handle) {
        return in_context([&]() -> Result<bool> {
            const auto code = entry.function(handle);
            if (code == Api::not_ready) {
                api_.after_not_ready();
                return false;
            }
            if (code == typename Api::Status{}) {
                return true;
            }
            return api_.error(code, entry.name);
        });
    }

    const VendorFacts facts_;
};

} // namespace accel::detail
