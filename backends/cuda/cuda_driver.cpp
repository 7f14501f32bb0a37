#include "cuda_driver.hpp"

#include "cuda_jit.hpp"
#include "vendor_calls.hpp"

namespace accel::detail::cuda {
namespace {

constexpr Version first_to_capture_early_starts{12, 3};

CUstream native(StreamHandle handle) { return reinterpret_cast<CUstream>(handle); }
CUevent native(EventHandle handle) { return reinterpret_cast<CUevent>(handle); }
CUmodule native(ModuleHandle handle) { return reinterpret_cast<CUmodule>(handle); }
CUfunction native(FunctionHandle handle) { return reinterpret_cast<CUfunction>(handle); }
CUgraphExec native(GraphHandle handle) { return reinterpret_cast<CUgraphExec>(handle); }
CUdeviceptr on_device(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

CUDA_MEMCPY2D describe_rows(const CopyRequest& request) {
    const Direction way = request.direction;
    const auto side = [way](Direction host_side) {
        if (way == Direction::inferred) {
            return CU_MEMORYTYPE_UNIFIED;
        }
        return way == host_side ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    };
    // The memory type decides which of a side's two addresses the driver reads.
    CUDA_MEMCPY2D rows{};
    rows.srcMemoryType = side(Direction::to_device);
    rows.srcHost = request.from;
    rows.srcDevice = on_device(request.from);
    rows.srcPitch = request.from_pitch;
    rows.dstMemoryType = side(Direction::to_host);
    rows.dstHost = request.to;
    rows.dstDevice = on_device(request.to);
    rows.dstPitch = request.to_pitch;
    rows.WidthInBytes = request.width;
    rows.Height = request.rows;
    return rows;
}

class CudaDriver final : public Driver {
    /// Runs `work` with the context current. Going back can fail only if the caller's context is
    /// gone, and must not turn work that was done into an error.
    template <class Work>
    auto in_context(Work work) -> decltype(work()) {
        CUcontext previous = nullptr;
        ACCEL_TRY(api_(api_.cuCtxGetCurrent, &previous));
        if (previous == context_) {
            return work();
        }
        ACCEL_TRY(api_(api_.cuCtxSetCurrent, context_));
        const struct Restore {
            const Api& api;
            CUcontext context;
            ~Restore() { api.cuCtxSetCurrent.function(context); }
        } restore{api_, previous};
        return work();
    }

    template <class Function, class... Args>
    Result<> call(const EntryPoint<Function>& entry, Args... args) {
        return in_context([&] { return api_(entry, args...); });
    }

    template <class Function, class Handle>
    Result<bool> query(const EntryPoint<Function>& entry, Handle handle) {
        return in_context([&]() -> Result<bool> {
            const CUresult code = entry.function(handle);
            if (code == CUDA_SUCCESS || code == CUDA_ERROR_NOT_READY) {
                return code == CUDA_SUCCESS;
            }
            return api_.error(code, entry.name);
        });
    }

public:
    CudaDriver(const Api& api, CUdevice device, CUcontext context, std::size_t max_pitch)
        : api_(api), device_(device), context_(context), max_pitch_(max_pitch) {}
    CudaDriver(const CudaDriver&) = delete;
    CudaDriver& operator=(const CudaDriver&) = delete;
    ~CudaDriver() override { api_.cuDevicePrimaryCtxRelease.function(device_); }

    Result<std::size_t> free_memory() override {
        std::size_t free = 0;
        std::size_t total = 0;
        ACCEL_TRY(call(api_.cuMemGetInfo, &free, &total));
        return free;
    }

    Result<void*> allocate(MemoryKind kind, std::size_t bytes) override {
        if (kind == MemoryKind::pinned) {
            void* address = nullptr;
            ACCEL_TRY(call(api_.cuMemHostAlloc, &address, bytes,
                           unsigned{CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP}));
            return address;
        }
        CUdeviceptr address = 0;
        ACCEL_TRY(kind == MemoryKind::managed
                      ? call(api_.cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL)
                      : call(api_.cuMemAlloc, &address, bytes));
        return reinterpret_cast<void*>(address);
    }

    Result<> release(MemoryKind kind, void* address) override {
        return kind == MemoryKind::pinned ? call(api_.cuMemFreeHost, address)
                                          : call(api_.cuMemFree, on_device(address));
    }

    Result<void*> register_host(void* address, std::size_t bytes) override {
        return in_context([&]() -> Result<void*> {
            ACCEL_TRY(api_(api_.cuMemHostRegister, address, bytes,
                           unsigned{CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP}));
            CUdeviceptr mapped = 0;
            if (auto found = api_(api_.cuMemHostGetDevicePointer, &mapped, address, 0U); !found) {
                api_.cuMemHostUnregister.function(address);
                return found.error();
            }
            return reinterpret_cast<void*>(mapped);
        });
    }

    Result<> unregister_host(void* address) override {
        return call(api_.cuMemHostUnregister, address);
    }

    Result<> copy(StreamHandle stream, const CopyRequest& request) override {
        if (request.rows > 1) {
            return copy_rows(stream, request);
        }
        const CUdeviceptr to = on_device(request.to);
        const CUdeviceptr from = on_device(request.from);
        switch (request.direction) {
        case Direction::to_device:
            return call(api_.cuMemcpyHtoDAsync, to, request.from, request.width, native(stream));
        case Direction::to_host:
            return call(api_.cuMemcpyDtoHAsync, request.to, from, request.width, native(stream));
        case Direction::on_device:
            return call(api_.cuMemcpyDtoDAsync, to, from, request.width, native(stream));
        case Direction::inferred:
            break;
        }
        return call(api_.cuMemcpyAsync, to, from, request.width, native(stream));
    }

    Result<> fill(StreamHandle stream, void* address, std::uint32_t value, unsigned unit,
                  std::size_t count) override {
        const CUdeviceptr to = on_device(address);
        if (unit == 1) {
            return call(api_.cuMemsetD8Async, to, static_cast<std::uint8_t>(value), count,
                        native(stream));
        }
        if (unit == 2) {
            return call(api_.cuMemsetD16Async, to, static_cast<std::uint16_t>(value), count,
                        native(stream));
        }
        return call(api_.cuMemsetD32Async, to, value, count, native(stream));
    }

    Result<StreamHandle> create_stream(int priority) override {
        // A lower number is more urgent. The least is 0, the default, so low and normal coincide.
        int least = 0;
        int greatest = 0;
        if (priority != 0) {
            ACCEL_TRY(call(api_.cuCtxGetStreamPriorityRange, &least, &greatest));
        }
        CUstream stream = nullptr;
        ACCEL_TRY(call(api_.cuStreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING,
                       priority > 0 ? greatest : least));
        return reinterpret_cast<StreamHandle>(stream);
    }

    Result<> destroy(StreamHandle stream) override {
        return call(api_.cuStreamDestroy, native(stream));
    }
    Result<> wait(StreamHandle stream) override {
        return call(api_.cuStreamSynchronize, native(stream));
    }
    Result<bool> is_done(StreamHandle stream) override {
        return query(api_.cuStreamQuery, native(stream));
    }
    Result<> order_after(StreamHandle stream, EventHandle event) override {
        return call(api_.cuStreamWaitEvent, native(stream), native(event), 0U);
    }
    /// cuLaunchHostFunc would never run after a fault.
    Result<> call_back(StreamHandle stream, StreamCallback& callback) override {
        return call(api_.cuStreamAddCallback, native(stream),
                    &run_stream_callback<CUstream, CUresult>, &callback, 0U);
    }

    Result<EventHandle> create_event(bool timed) override {
        CUevent event = nullptr;
        ACCEL_TRY(
            call(api_.cuEventCreate, &event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
        return reinterpret_cast<EventHandle>(event);
    }
    Result<> destroy(EventHandle event) override {
        return call(api_.cuEventDestroy, native(event));
    }
    Result<> record(EventHandle event, StreamHandle stream) override {
        return call(api_.cuEventRecord, native(event), native(stream));
    }
    Result<> wait(EventHandle event) override {
        return call(api_.cuEventSynchronize, native(event));
    }
    Result<bool> is_done(EventHandle event) override {
        return query(api_.cuEventQuery, native(event));
    }
    Result<double> seconds_between(EventHandle start, EventHandle end) override {
        float milliseconds = 0;
        ACCEL_TRY(call(api_.cuEventElapsedTime, &milliseconds, native(start), native(end)));
        return static_cast<double>(milliseconds) / 1000;
    }

    Result<ModuleHandle> load(std::span<const std::byte> image,
                              const CompilerOptions& options) override {
        ACCEL_TRY(CUmodule module, in_context([&] { return load_module(api_, image, options); }));
        return reinterpret_cast<ModuleHandle>(module);
    }
    Result<> destroy(ModuleHandle module) override {
        return call(api_.cuModuleUnload, native(module));
    }
    Result<std::vector<std::byte>> link(std::span<const LinkerInput> inputs,
                                        const CompilerOptions& options) override {
        return in_context([&] { return link_cubin(api_, inputs, options); });
    }

    Result<FunctionHandle> function(ModuleHandle module, const char* symbol) override {
        CUfunction found = nullptr;
        ACCEL_TRY(call(api_.cuModuleGetFunction, &found, native(module), symbol));
        return reinterpret_cast<FunctionHandle>(found);
    }

    Result<Region> global(ModuleHandle module, const char* symbol) override {
        CUdeviceptr address = 0;
        std::size_t bytes = 0;
        ACCEL_TRY(call(api_.cuModuleGetGlobal, &address, &bytes, native(module), symbol));
        return Region{reinterpret_cast<void*>(address), bytes};
    }

    Result<FunctionFacts> facts(FunctionHandle function) override {
        const auto get = [&](CUfunction_attribute attribute) -> Result<std::uint32_t> {
            int value = 0;
            ACCEL_TRY(call(api_.cuFuncGetAttribute, &value, attribute, native(function)));
            return static_cast<std::uint32_t>(value);
        };
        FunctionFacts found;
        ACCEL_TRY(found.max_threads_per_block, get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
        ACCEL_TRY(found.registers, get(CU_FUNC_ATTRIBUTE_NUM_REGS));
        ACCEL_TRY(found.static_shared_bytes, get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
        ACCEL_TRY(found.local_bytes, get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
        return found;
    }

    Result<> allow_shared_memory(FunctionHandle function, std::size_t bytes) override {
        return call(api_.cuFuncSetAttribute, native(function),
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
    }

    Result<std::uint32_t> blocks_per_compute_unit(FunctionHandle function,
                                                  std::uint32_t block_threads,
                                                  std::size_t shared_bytes) override {
        int blocks = 0;
        ACCEL_TRY(call(api_.cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, native(function),
                       static_cast<int>(block_threads), shared_bytes));
        return static_cast<std::uint32_t>(blocks);
    }

    Result<> launch(StreamHandle stream, const LaunchRequest& request) override {
        const Dim3& grid = request.grid;
        const Dim3& block = request.block;
        CUlaunchConfig config{
            grid.x,         grid.y,  grid.z, block.x, block.y, block.z, request.shared_bytes,
            native(stream), nullptr, 0};
        CUlaunchAttribute early;
        if (request.may_start_early && api_.version >= first_to_capture_early_starts) {
            early = {};
            early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            early.value.programmaticStreamSerializationAllowed = 1;
            config.attrs = &early;
            config.numAttrs = 1;
        }
        return call(api_.cuLaunchKernelEx, &config, native(request.function), request.parameters,
                    nullptr);
    }

    Result<GraphHandle> capture(StreamHandle stream, const Issue& issue) override {
        if (!api_.has_graphs) {
            return GraphHandle{};
        }
        return in_context([&]() -> Result<GraphHandle> {
            ACCEL_TRY(
                api_(api_.cuStreamBeginCapture, native(stream), CU_STREAM_CAPTURE_MODE_RELAXED));
            FirstError first;
            first.note(issue());
            CUgraph graph = nullptr;
            first.note(api_(api_.cuStreamEndCapture, native(stream), &graph));
            CUgraphExec executable = nullptr;
            if (first.result()) {
                first.note(api_(api_.cuGraphInstantiateWithFlags, &executable, graph, 0ULL));
            }
            if (graph != nullptr) {
                api_.cuGraphDestroy.function(graph);
            }
            ACCEL_TRY(first.result());
            return reinterpret_cast<GraphHandle>(executable);
        });
    }
    Result<> replay(StreamHandle stream, GraphHandle graph) override {
        return call(api_.cuGraphLaunch, native(graph), native(stream));
    }
    Result<> destroy(GraphHandle graph) override {
        return call(api_.cuGraphExecDestroy, native(graph));
    }

    Result<> set_stack_size(std::size_t bytes) override {
        return call(api_.cuCtxSetLimit, CU_LIMIT_STACK_SIZE, bytes);
    }
    Result<> set_profiling(bool on) override {
        return call(on ? api_.cuProfilerStart : api_.cuProfilerStop);
    }
    void* native_context() override { return context_; }
    Result<bool> owns(StreamHandle stream) override {
        CUcontext context = nullptr;
        ACCEL_TRY(call(api_.cuStreamGetCtx, native(stream), &context));
        return context == context_;
    }

private:
    Result<> copy_rows(StreamHandle stream, const CopyRequest& request) {
        if (pitches_fit(request, max_pitch_)) {
            const CUDA_MEMCPY2D rows = describe_rows(request);
            auto copied = call(api_.cuMemcpy2DAsync, &rows, native(stream));
            // Within a device, the driver may refuse pitches that cuMemAllocPitch did not choose.
            if (copied || copied.error().vendor_code() != CUDA_ERROR_INVALID_VALUE) {
                return copied;
            }
        }
        return copy_row_by_row(*this, stream, request);
    }

    const Api& api_;
    CUdevice device_;
    CUcontext context_;
    std::size_t max_pitch_;
};

} // namespace

Result<std::unique_ptr<Driver>> open_driver(const Api& api, CUdevice device) {
    int max_pitch = 0;
    ACCEL_TRY(api(api.cuDeviceGetAttribute, &max_pitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH, device));
    CUcontext context = nullptr;
    ACCEL_TRY(api(api.cuDevicePrimaryCtxRetain, &context, device));
    return std::make_unique<CudaDriver>(api, device, context, static_cast<std::size_t>(max_pitch));
}

} // namespace accel::detail::cuda
