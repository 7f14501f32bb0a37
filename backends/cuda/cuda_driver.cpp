// The calls in which CUDA differs from HIP.
#include "cuda_driver.hpp"

#include "cuda_jit.hpp"
#include "cuda_textures.hpp"
#include "vendor_driver.hpp"

namespace accel::detail::cuda {
namespace {

constexpr Version first_to_capture_early_starts{12, 3};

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
    rows.srcDevice = reinterpret_cast<CUdeviceptr>(request.from);
    rows.srcPitch = request.from_pitch;
    rows.dstMemoryType = side(Direction::to_host);
    rows.dstHost = request.to;
    rows.dstDevice = reinterpret_cast<CUdeviceptr>(request.to);
    rows.dstPitch = request.to_pitch;
    rows.WidthInBytes = request.width;
    rows.Height = request.rows;
    return rows;
}

class CudaDriver final : public VendorDriver<Api>, public TextureDriver {
public:
    CudaDriver(const Api& api, CUdevice device, CUcontext context, const VendorFacts& facts)
        : VendorDriver(api, context, facts), device_(device) {}
    CudaDriver(const CudaDriver&) = delete;
    CudaDriver& operator=(const CudaDriver&) = delete;
    ~CudaDriver() override { api_.release_context.function(device_); }

    [[nodiscard]] DeviceTraits traits() const override {
        DeviceTraits traits = VendorDriver::traits();
        traits.captures_cooperative_launches = true;
        return traits;
    }

    TextureDriver* textures() override { return this; }
    using VendorDriver::copy;
    using VendorDriver::destroy;
    Result<ArrayHandle> create(Texels& texels) override {
        return in_context([&] { return create_array(api_, texels); });
    }
    Result<> destroy(ArrayHandle array, const Texels& texels) override {
        return in_context([&] { return destroy_array(api_, array, texels); });
    }
    Result<> copy(StreamHandle stream, ArrayHandle array, const Texels& texels, void* packed,
                  bool fills_array) override {
        const CUDA_MEMCPY3D box = describe_copy(array, texels, on_device(packed), fills_array);
        return call(api_.copy_box, &box, native(stream));
    }

    Result<> launch(StreamHandle stream, const LaunchRequest& request) override {
        const Dim3& grid = request.grid;
        const Dim3& block = request.block;
        CUlaunchConfig config{
            grid.x,         grid.y,  grid.z, block.x, block.y, block.z, request.shared_bytes,
            native(stream), nullptr, 0};
        CUlaunchAttribute attribute;
        config.attrs = &attribute;
        if (request.is_cooperative) {
            attribute = {};
            attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
            attribute.value.cooperative = 1;
            config.numAttrs = 1;
        } else if (request.may_start_early && api_.version >= first_to_capture_early_starts) {
            attribute = {};
            attribute.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            attribute.value.programmaticStreamSerializationAllowed = 1;
            config.numAttrs = 1;
        }
        return call(api_.launch, &config, native(request.function), request.parameters, nullptr);
    }

    Result<> allow_shared_memory(FunctionHandle function, std::size_t bytes) override {
        return call(api_.set_function_attribute, native(function),
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
    }

    Result<ModuleHandle> load(std::span<const std::byte> image,
                              const CompilerOptions& options) override {
        ACCEL_TRY(CUmodule module, in_context([&] { return load_module(api_, image, options); }));
        return reinterpret_cast<ModuleHandle>(module);
    }

    /// Finding a function usually loads it, but one whose load has failed is found unloaded.
    Result<FunctionHandle> function(ModuleHandle module, const char* symbol) override {
        ACCEL_TRY(auto* found, VendorDriver::function(module, symbol));
        if (api_.load_function.function != nullptr) {
            ACCEL_TRY(call(api_.load_function, native(found)));
        }
        return found;
    }

    Result<std::vector<std::byte>> link(std::span<const LinkerInput> inputs,
                                        const CompilerOptions& options) override {
        return in_context([&] { return link_cubin(api_, inputs, options); });
    }

    void* native_context() override { return context_; }
    Result<> set_profiling(bool on) override {
        return call(on ? api_.start_profiler : api_.stop_profiler);
    }

private:
    Result<> copy_row(StreamHandle stream, const CopyRequest& request) override {
        const CUdeviceptr to = on_device(request.to);
        const CUdeviceptr from = on_device(request.from);
        switch (request.direction) {
        case Direction::to_device:
            return call(api_.copy_to_device, to, request.from, request.width, native(stream));
        case Direction::to_host:
            return call(api_.copy_to_host, request.to, from, request.width, native(stream));
        case Direction::on_device:
            return call(api_.copy_on_device, to, from, request.width, native(stream));
        case Direction::inferred:
            break;
        }
        return call(api_.copy, to, from, request.width, native(stream));
    }

    Result<bool> copy_rows(StreamHandle stream, const CopyRequest& request) override {
        const CUDA_MEMCPY2D rows = describe_rows(request);
        const Result<> copied = call(api_.copy_rows, &rows, native(stream));
        // Within a device, the driver may refuse pitches that cuMemAllocPitch did not choose.
        if (!copied && copied.error().vendor_code() != CUDA_ERROR_INVALID_VALUE) {
            return copied.error();
        }
        return copied.has_value();
    }

    Result<> instantiate(CUgraphExec* executable, CUgraph graph) override {
        return api_(api_.instantiate, executable, graph, 0ULL);
    }

    Result<bool> owns(StreamHandle stream) override {
        CUcontext context = nullptr;
        ACCEL_TRY(api_(api_.stream_context, native(stream), &context));
        return context == context_;
    }

    Result<Reach> known_reach(const void* address) override {
        // For an address that the driver does not know, this call succeeds and gives nothing.
        std::array wanted{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
        unsigned type = 0;
        unsigned is_managed = 0;
        std::array<void*, 2> values{&type, &is_managed};
        ACCEL_TRY(
            api_(api_.pointer_attributes, 2U, wanted.data(), values.data(), on_device(address)));
        if (type == 0) {
            return Reach::host_only;
        }
        return type == CU_MEMORYTYPE_HOST || is_managed != 0 ? Reach::both : Reach::device_only;
    }

    CUdevice device_;
};

} // namespace

Result<std::unique_ptr<Driver>> open_driver(const Api& api, CUdevice device) {
    AttributeReader get(api, device);
    const VendorFacts facts{"ACCEL_CUDA_ARCHITECTURES", get(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
                            get(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
                            get(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0, device};
    ACCEL_TRY(get.status());
    CUcontext context = nullptr;
    ACCEL_TRY(api(api.retain_context, &context, device));
    return std::make_unique<CudaDriver>(api, device, context, facts);
}

} // namespace accel::detail::cuda
