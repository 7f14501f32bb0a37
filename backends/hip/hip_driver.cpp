#include "hip_driver.hpp"

#include "errors.hpp"
#include "vendor_calls.hpp"

#include <utility>

namespace accel::detail::hip {
namespace {

hipStream_t native(StreamHandle handle) { return reinterpret_cast<hipStream_t>(handle); }
hipEvent_t native(EventHandle handle) { return reinterpret_cast<hipEvent_t>(handle); }
hipModule_t native(ModuleHandle handle) { return reinterpret_cast<hipModule_t>(handle); }
hipFunction_t native(FunctionHandle handle) { return reinterpret_cast<hipFunction_t>(handle); }
hipGraphExec_t native(GraphHandle handle) { return reinterpret_cast<hipGraphExec_t>(handle); }

hipMemcpyKind native(Direction direction) {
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

/// 5.2 runs a module launch at once instead of capturing it. 6.2 is the oldest release whose
/// capture of launches, copies and fills has been checked against its source.
bool can_capture(const Api& api) {
    return api.has_graphs && std::pair(api.version.major, api.version.minor) >= std::pair(6, 2);
}

class HipDriver final : public Driver {
    /// Runs `work` with the device current. Going back names a device that was just current, and
    /// must not turn work that was done into an error.
    template <class Work>
    auto on_device(Work work) -> decltype(work()) {
        int previous = 0;
        ACCEL_TRY(api_(api_.hipGetDevice, &previous));
        if (previous == device_) {
            return work();
        }
        ACCEL_TRY(api_(api_.hipSetDevice, device_));
        const struct Restore {
            const Api& api;
            int device;
            ~Restore() { (void)api(api.hipSetDevice, device); }
        } restore{api_, previous};
        return work();
    }

    template <class Function, class... Args>
    Result<> call(const EntryPoint<Function>& entry, Args... args) {
        return on_device([&] { return api_(entry, args...); });
    }

    template <class Function, class Handle>
    Result<bool> query(const EntryPoint<Function>& entry, Handle handle) {
        return on_device([&]() -> Result<bool> {
            const hipError_t code = entry.function(handle);
            if (code == hipSuccess || code == hipErrorNotReady) {
                return code == hipSuccess;
            }
            return api_.error(code, entry.name);
        });
    }

public:
    HipDriver(const Api& api, int device, std::size_t max_pitch)
        : api_(api), device_(device), max_pitch_(max_pitch) {}

    Result<std::size_t> free_memory() override {
        std::size_t free = 0;
        std::size_t total = 0;
        ACCEL_TRY(call(api_.hipMemGetInfo, &free, &total));
        return free;
    }

    Result<void*> allocate(MemoryKind kind, std::size_t bytes) override {
        constexpr unsigned pinned =
            hipHostMallocMapped | hipHostMallocCoherent | hipHostMallocPortable;
        void* address = nullptr;
        switch (kind) {
        case MemoryKind::device:
            ACCEL_TRY(call(api_.hipMalloc, &address, bytes));
            break;
        case MemoryKind::pinned:
            ACCEL_TRY(call(api_.hipHostMalloc, &address, bytes, pinned));
            break;
        case MemoryKind::managed:
            ACCEL_TRY(call(api_.hipMallocManaged, &address, bytes, unsigned{hipMemAttachGlobal}));
            break;
        }
        return address;
    }

    Result<> release(MemoryKind kind, void* address) override {
        return call(kind == MemoryKind::pinned ? api_.hipHostFree : api_.hipFree, address);
    }

    Result<void*> register_host(void* address, std::size_t bytes) override {
        return on_device([&]() -> Result<void*> {
            ACCEL_TRY(api_(api_.hipHostRegister, address, bytes,
                           unsigned{hipHostRegisterPortable | hipHostRegisterMapped}));
            void* mapped = nullptr;
            if (auto found = api_(api_.hipHostGetDevicePointer, &mapped, address, 0U); !found) {
                (void)api_(api_.hipHostUnregister, address);
                return found.error();
            }
            return mapped;
        });
    }

    Result<> unregister_host(void* address) override {
        return call(api_.hipHostUnregister, address);
    }

    Result<> copy(StreamHandle stream, const CopyRequest& request) override {
        if (request.rows == 1) {
            return call(api_.hipMemcpyAsync, request.to, request.from, request.width,
                        native(request.direction), native(stream));
        }
        if (!pitches_fit(request, max_pitch_)) {
            return copy_row_by_row(*this, stream, request);
        }
        return call(api_.hipMemcpy2DAsync, request.to, request.to_pitch, request.from,
                    request.from_pitch, request.width, request.rows, native(request.direction),
                    native(stream));
    }

    Result<> fill(StreamHandle stream, void* address, std::uint32_t value, unsigned unit,
                  std::size_t count) override {
        if (unit == 1) {
            return call(api_.hipMemsetD8Async, address, static_cast<std::uint8_t>(value), count,
                        native(stream));
        }
        if (unit == 2) {
            return call(api_.hipMemsetD16Async, address, static_cast<std::uint16_t>(value), count,
                        native(stream));
        }
        return call(api_.hipMemsetD32Async, address, static_cast<int>(value), count,
                    native(stream));
    }

    Result<StreamHandle> create_stream(int priority) override {
        int least = 0;
        int greatest = 0;
        if (priority != 0) {
            ACCEL_TRY(call(api_.hipDeviceGetStreamPriorityRange, &least, &greatest));
        }
        hipStream_t stream = nullptr;
        ACCEL_TRY(call(api_.hipStreamCreateWithPriority, &stream, unsigned{hipStreamNonBlocking},
                       priority > 0 ? greatest : least));
        return reinterpret_cast<StreamHandle>(stream);
    }

    Result<> destroy(StreamHandle stream) override {
        return call(api_.hipStreamDestroy, native(stream));
    }
    Result<> wait(StreamHandle stream) override {
        return call(api_.hipStreamSynchronize, native(stream));
    }
    Result<bool> is_done(StreamHandle stream) override {
        return query(api_.hipStreamQuery, native(stream));
    }
    Result<> order_after(StreamHandle stream, EventHandle event) override {
        return call(api_.hipStreamWaitEvent, native(stream), native(event), 0U);
    }
    Result<> call_back(StreamHandle stream, StreamCallback& callback) override {
        return call(api_.hipStreamAddCallback, native(stream),
                    &run_stream_callback<hipStream_t, hipError_t>, &callback, 0U);
    }

    Result<EventHandle> create_event(bool timed) override {
        hipEvent_t event = nullptr;
        ACCEL_TRY(call(api_.hipEventCreateWithFlags, &event,
                       timed ? unsigned{hipEventDefault} : unsigned{hipEventDisableTiming}));
        return reinterpret_cast<EventHandle>(event);
    }
    Result<> destroy(EventHandle event) override {
        return call(api_.hipEventDestroy, native(event));
    }
    Result<> record(EventHandle event, StreamHandle stream) override {
        return call(api_.hipEventRecord, native(event), native(stream));
    }
    Result<> wait(EventHandle event) override {
        return call(api_.hipEventSynchronize, native(event));
    }
    Result<bool> is_done(EventHandle event) override {
        return query(api_.hipEventQuery, native(event));
    }
    Result<double> seconds_between(EventHandle start, EventHandle end) override {
        float milliseconds = 0;
        ACCEL_TRY(call(api_.hipEventElapsedTime, &milliseconds, native(start), native(end)));
        return static_cast<double>(milliseconds) / 1000;
    }

    /// A code object is finished machine code, so there is nothing for the options to change.
    Result<ModuleHandle> load(std::span<const std::byte> image,
                              const CompilerOptions& /*options*/) override {
        hipModule_t module = nullptr;
        ACCEL_TRY(call(api_.hipModuleLoadData, &module, image.data()));
        return reinterpret_cast<ModuleHandle>(module);
    }
    Result<> destroy(ModuleHandle module) override {
        return call(api_.hipModuleUnload, native(module));
    }
    Result<std::vector<std::byte>> link(std::span<const LinkerInput> /*inputs*/,
                                        const CompilerOptions& /*options*/) override {
        return fail(ErrorKind::unsupported, "the HIP runtime has no linker; link with ld.lld");
    }

    Result<FunctionHandle> function(ModuleHandle module, const char* symbol) override {
        hipFunction_t found = nullptr;
        ACCEL_TRY(call(api_.hipModuleGetFunction, &found, native(module), symbol));
        return reinterpret_cast<FunctionHandle>(found);
    }

    Result<Region> global(ModuleHandle module, const char* symbol) override {
        Region region;
        ACCEL_TRY(
            call(api_.hipModuleGetGlobal, &region.address, &region.bytes, native(module), symbol));
        return region;
    }

    Result<FunctionFacts> facts(FunctionHandle function) override {
        const auto get = [&](hipFunction_attribute attribute) -> Result<std::uint32_t> {
            int value = 0;
            ACCEL_TRY(call(api_.hipFuncGetAttribute, &value, attribute, native(function)));
            return static_cast<std::uint32_t>(value);
        };
        FunctionFacts found;
        ACCEL_TRY(found.max_threads_per_block, get(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
        ACCEL_TRY(found.registers, get(HIP_FUNC_ATTRIBUTE_NUM_REGS));
        ACCEL_TRY(found.static_shared_bytes, get(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
        ACCEL_TRY(found.local_bytes, get(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
        return found;
    }

    /// A kernel on AMD may use all of the device's shared memory without asking.
    Result<> allow_shared_memory(FunctionHandle /*function*/, std::size_t /*bytes*/) override {
        return success();
    }

    Result<std::uint32_t> blocks_per_compute_unit(FunctionHandle function,
                                                  std::uint32_t block_threads,
                                                  std::size_t shared_bytes) override {
        int blocks = 0;
        ACCEL_TRY(call(api_.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, &blocks,
                       native(function), static_cast<int>(block_threads), shared_bytes));
        return static_cast<std::uint32_t>(blocks);
    }

    Result<> launch(StreamHandle stream, const LaunchRequest& request) override {
        return call(api_.hipModuleLaunchKernel, native(request.function), request.grid.x,
                    request.grid.y, request.grid.z, request.block.x, request.block.y,
                    request.block.z, request.shared_bytes, native(stream), request.parameters,
                    nullptr);
    }

    Result<GraphHandle> capture(StreamHandle stream, const Issue& issue) override {
        if (!can_capture(api_)) {
            return GraphHandle{};
        }
        return on_device([&]() -> Result<GraphHandle> {
            ACCEL_TRY(
                api_(api_.hipStreamBeginCapture, native(stream), hipStreamCaptureModeRelaxed));
            FirstError first;
            first.note(issue());
            hipGraph_t graph = nullptr;
            first.note(api_(api_.hipStreamEndCapture, native(stream), &graph));
            hipGraphExec_t executable = nullptr;
            if (first.result()) {
                first.note(api_(api_.hipGraphInstantiate, &executable, graph, nullptr, nullptr,
                                std::size_t{0}));
            }
            if (graph != nullptr) {
                (void)api_(api_.hipGraphDestroy, graph);
            }
            ACCEL_TRY(first.result());
            return reinterpret_cast<GraphHandle>(executable);
        });
    }
    Result<> replay(StreamHandle stream, GraphHandle graph) override {
        return call(api_.hipGraphLaunch, native(graph), native(stream));
    }
    Result<> destroy(GraphHandle graph) override {
        return call(api_.hipGraphExecDestroy, native(graph));
    }

    Result<> set_stack_size(std::size_t bytes) override {
        return call(api_.hipDeviceSetLimit, stack_size_limit, bytes);
    }
    /// hipProfilerStart is unimplemented, and asserts in a debug build of the runtime.
    Result<> set_profiling(bool /*on*/) override {
        return fail(ErrorKind::unsupported, "the HIP runtime cannot start or stop a profiler");
    }
    void* native_context() override {
        return reinterpret_cast<void*>(static_cast<std::intptr_t>(device_));
    }
    Result<bool> owns(StreamHandle stream) override {
        return on_device([&]() -> Result<bool> {
            return !api_.hipGetStreamDeviceId ||
                   api_.hipGetStreamDeviceId.function(native(stream)) == device_;
        });
    }

private:
    const Api& api_;
    int device_;
    std::size_t max_pitch_;
};

} // namespace

Result<std::unique_ptr<Driver>> open_driver(const Api& api, int device) {
    int max_pitch = 0;
    ACCEL_TRY(api(api.hipDeviceGetAttribute, &max_pitch, hipDeviceAttributeMaxPitch, device));
    return std::make_unique<HipDriver>(api, device, static_cast<std::size_t>(max_pitch));
}

} // namespace accel::detail::hip
