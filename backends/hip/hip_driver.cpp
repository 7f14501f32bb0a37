// The calls in which HIP differs from CUDA.
#include "hip_driver.hpp"

#include "vendor_driver.hpp"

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

    Result<> launch(StreamHandle stream, const LaunchRequest& request) override {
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
        hipModule_t module = nullptr;
        ACCEL_TRY(call(api_.load_module, &module, image.data()));
        return reinterpret_cast<ModuleHandle>(module);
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
        if (code != hipSuccess || found.devicePointer == nullptr) {
            return Reach::host_only;
        }
        return found.hostPointer != nullptr || found.isManaged != 0 ? Reach::both
                                                                    : Reach::device_only;
    }
};

} // namespace

Result<std::unique_ptr<Driver>> open_driver(const Api& api, int device) {
    AttributeReader get(api, device);
    const VendorFacts facts{"ACCEL_HIP_ARCHITECTURES", get(hipDeviceAttributeWarpSize),
                            get(hipDeviceAttributeMaxPitch),
                            get(hipDeviceAttributePageableMemoryAccess) != 0};
    ACCEL_TRY(get.status());
    return std::make_unique<HipDriver>(api, device, facts);
}

} // namespace accel::detail::hip
