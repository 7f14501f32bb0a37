// The calls in which HIP differs from CUDA, and the ways around the faults of its releases.
#include "hip_driver.hpp"

#include "hip_callbacks.hpp"
#include "hip_event_streams.hpp"
#include "hip_stacks.hpp"
#include "vendor_driver.hpp"

#include <map>
#include <numeric>

namespace accel::detail::hip {
namespace {

hipMemcpyKind kind_of(Direction direction) {
    switch (direction) {
    case Direction::to_device:
        return hipMemcpyHostToDevice;
    case Direction::to_host:
        return hipMemcpyDeviceToHost;
    case Direction::on_device:
        return hipMemcpyDeviceToDevice;
    case Direction::inferred:
        break;
    }
    return hipMemcpyDefault;
}

class HipDriver final : public VendorDriver<Api> {
public:
    HipDriver(const Api& api, int device, const VendorFacts& facts)
        : VendorDriver(api, device, facts) {}
    HipDriver(const HipDriver&) = delete;
    HipDriver& operator=(const HipDriver&) = delete;
    ~HipDriver() override {
        if (byte_values_ != nullptr) {
            static_cast<void>(release(MemoryKind::pinned, byte_values_));
        }
    }

    Result<> prepare_for_fills() {
        if (api_.overruns_short_fills() || api_.spoils_captured_fills()) {
            ACCEL_TRY(void* memory, allocate(MemoryKind::pinned, 256));
            byte_values_ = static_cast<std::uint8_t*>(memory);
            std::iota(byte_values_, byte_values_ + 256, std::uint8_t{0});
        }
        return success();
    }

    [[nodiscard]] DeviceTraits traits() const override {
        DeviceTraits traits = VendorDriver::traits();
        traits.streams_share_queues = true;
        traits.may_lose_plain_uploads = true;
        traits.adds_frames_to_stacks = true;
        traits.fills_slowly_in_graphs = api_.spoils_captured_fills();
        return traits;
    }

    Result<StreamHandle> create_stream(int priority) override {
        ACCEL_TRY(auto* stream, VendorDriver::create_stream(priority));
        try {
            event_streams_.add(native(stream));
        } catch (const std::bad_alloc&) {
            static_cast<void>(VendorDriver::destroy(stream));
            throw;
        }
        return stream;
    }
    Result<> destroy(StreamHandle stream) override {
        event_streams_.remove(native(stream));
        return VendorDriver::destroy(stream);
    }
    Result<> destroy(EventHandle event) override {
        event_streams_.forget(native(event));
        return VendorDriver::destroy(event);
    }
    Result<> record(EventHandle event, StreamHandle stream) override {
        event_streams_.note_recording(native(event), native(stream));
        return VendorDriver::record(event, stream);
    }
    using VendorDriver::is_done;
    using VendorDriver::wait;
    Result<> wait(EventHandle event) override {
        return event_streams_.unless_gone<Result<>>(native(event), success(),
                                                    [&] { return VendorDriver::wait(event); });
    }
    Result<bool> is_done(EventHandle event) override {
        return event_streams_.unless_gone<Result<bool>>(
            native(event), true, [&] { return VendorDriver::is_done(event); });
    }
    Result<> order_after(StreamHandle stream, EventHandle event) override {
        return event_streams_.unless_gone<Result<>>(
            native(event), success(), [&] { return VendorDriver::order_after(stream, event); });
    }

    Result<> call_back(StreamHandle stream, StreamCallback& callback) override {
        const SignalsBlocked for_the_drivers_threads;
        return call(api_.call_back, native(stream), run_callback, &callback, 0U);
    }

    Result<> fill(StreamHandle stream, void* address, std::uint32_t value, unsigned unit,
                  std::size_t count) override {
        const std::size_t bytes = unit * count;
        const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(address) % 8;
        bool is_unsafe =
            api_.overruns_short_fills() && misalignment != 0 && bytes < 8 - misalignment;
        if (api_.spoils_captured_fills()) {
            ACCEL_TRY(is_unsafe, is_capturing(stream));
        }
        return is_unsafe
                   ? fill_by_copies(stream, static_cast<std::byte*>(address), value, unit, bytes)
                   : VendorDriver::fill(stream, address, value, unit, count);
    }

    /// Any thread's hipMemcpy or hipMemset spoils every capture, even a relaxed one.
    Result<GraphHandle> capture(StreamHandle stream, FunctionRef<Result<>()> issue) override {
        Result<GraphHandle> graph = VendorDriver::capture(stream, issue);
        if (!graph && graph.error().vendor_code() == hipErrorStreamCaptureInvalidated) {
            return GraphHandle{};
        }
        return graph;
    }

    Result<> launch(StreamHandle stream, const LaunchRequest& request) override {
        if (request.is_cooperative) {
            return call(api_.launch_cooperative, native(request.function), request.grid.x,
                        request.grid.y, request.grid.z, request.block.x, request.block.y,
                        request.block.z, request.shared_bytes, native(stream), request.parameters);
        }
        return call(api_.launch, native(request.function), request.grid.x, request.grid.y,
                    request.grid.z, request.block.x, request.block.y, request.block.z,
                    request.shared_bytes, native(stream), request.parameters, nullptr);
    }

    /// A kernel on AMD may use all of the device's shared memory without asking.
    Result<> allow_shared_memory(FunctionHandle /*function*/, std::size_t /*bytes*/) override {
        return success();
    }

    /// A code object is finished machine code, so there is nothing for the options to change.
    Result<ModuleHandle> load(std::span<const std::byte> image,
                              const CompilerOptions& /*options*/) override {
        const std::lock_guard lock(modules_mutex_);
        StackRequest request{.trusts_limit = !api_.cuts_large_stacks()};
        if (api_.get_limit && api_.set_limit) {
            ACCEL_TRY(request.recursion_bytes, stack_size());
        }
        // Made beforehand, so that nothing can fail once the module exists.
        Modules added;
        ACCEL_TRY(added[nullptr], size_stacks(image, request));
        auto entry = added.extract(added.begin());
        const std::vector<std::byte>& edited = entry.mapped().bytes;
        ACCEL_TRY(
            call(api_.load_module, &entry.key(), edited.empty() ? image.data() : edited.data()));
        return reinterpret_cast<ModuleHandle>(modules_.insert(std::move(entry)).position->first);
    }

    Result<> unload(ModuleHandle module) override {
        std::unique_lock lock(modules_mutex_);
        const auto image_in_use = modules_.extract(native(module));
        lock.unlock();
        return VendorDriver::unload(module);
    }

    Result<> set_stack_size(std::size_t bytes) override {
        const std::lock_guard lock(modules_mutex_);
        std::size_t limit = bytes;
        for (const auto& [module, image] : modules_) {
            for (const KernelStack& stack : image.stacks) {
                if (bytes <= stack.recursion_bytes) {
                    continue;
                }
                if (!stack.follows_limit) {
                    return fail(
                        ErrorKind::unsupported,
                        "HIP {}.{} cannot enlarge the stack of a kernel that is loaded, and "
                        "{} has {} bytes for its calls: set the size before the first "
                        "launch from its file",
                        api_.version.major, api_.version.minor, stack.kernel,
                        stack.recursion_bytes);
                }
                limit = std::max({limit, bytes, bytes + stack.frame_bytes});
            }
        }
        return VendorDriver::set_stack_size(limit);
    }

    Result<std::vector<std::byte>> link(std::span<const LinkerInput> /*inputs*/,
                                        const CompilerOptions& /*options*/) override {
        return fail(ErrorKind::unsupported, "the HIP runtime has no linker; link with ld.lld");
    }

    /// hipProfilerStart is unimplemented, and asserts in a debug build of the runtime.
    Result<> set_profiling(bool /*on*/) override {
        return fail(ErrorKind::unsupported, "the HIP runtime cannot start or stop a profiler");
    }
    void* native_context() override {
        return reinterpret_cast<void*>(static_cast<std::intptr_t>(context_));
    }

private:
    using Modules = std::map<hipModule_t, SizedImage>;

    /// Writes one unit byte by byte, and then doubles what has been written.
    Result<> fill_by_copies(StreamHandle stream, std::byte* start, std::uint32_t value,
                            unsigned unit, std::size_t bytes) {
        for (unsigned i = 0; i < unit; ++i) {
            ACCEL_TRY(copy_row(stream, {start + i, &byte_values_[value >> 8 * i & 0xff], 1}));
        }
        for (std::size_t filled = unit; filled < bytes; filled *= 2) {
            ACCEL_TRY(copy_row(stream, {start + filled, start, std::min(filled, bytes - filled)}));
        }
        return success();
    }

    Result<> copy_row(StreamHandle stream, const CopyRequest& request) override {
        return call(api_.copy, request.to, request.from, request.width, kind_of(request.direction),
                    native(stream));
    }

    Result<bool> copy_rows(StreamHandle stream, const CopyRequest& request) override {
        ACCEL_TRY(call(api_.copy_rows, request.to, request.to_pitch, request.from,
                       request.from_pitch, request.width, request.rows, kind_of(request.direction),
                       native(stream)));
        return true;
    }

    Result<> instantiate(hipGraphExec_t* executable, hipGraph_t graph) override {
        return api_(api_.instantiate, executable, graph, nullptr, nullptr, std::size_t{0});
    }

    Result<bool> owns(StreamHandle stream) override {
        return !api_.stream_device || api_.stream_device.function(native(stream)) == context_;
    }

    Result<Reach> known_reach(const void* address) override {
        // For an address that it does not know, release 5 fails and later ones give no pointers.
        // The memory's type is left alone, since release 6 renumbered it.
        hipPointerAttribute_t found{};
        const hipError_t code = api_.pointer_attributes.function(&found, address);
        if (code != hipSuccess && code != hipErrorInvalidValue) {
            return api_.error(code, api_.pointer_attributes.name);
        }
        if (code != hipSuccess) {
            api_.clear_last_error();
        }
        if (code != hipSuccess || found.devicePointer == nullptr) {
            return Reach::host_only;
        }
        return found.hostPointer != nullptr || found.isManaged != 0 ? Reach::both
                                                                    : Reach::device_only;
    }

    EventStreams event_streams_{api_};
    /// Pinned, with each value at its own index. Only releases with a fault in their fills have it.
    std::uint8_t* byte_values_ = nullptr;
    std::mutex modules_mutex_;
    Modules modules_;
};

} // namespace

Result<std::unique_ptr<Driver>> open_driver(const Api& api, int device) {
    AttributeReader get(api, device);
    const VendorFacts facts{"ACCEL_HIP_ARCHITECTURES", get(hipDeviceAttributeWarpSize),
                            get(hipDeviceAttributeMaxPitch),
                            get(hipDeviceAttributePageableMemoryAccess) != 0, device};
    ACCEL_TRY(get.status());
    auto driver = std::make_unique<HipDriver>(api, device, facts);
    ACCEL_TRY(driver->prepare_for_fills());
    return std::unique_ptr<Driver>(std::move(driver));
}

} // namespace accel::detail::hip
