#include "../../../backends/backends.hpp"
#include "engine.hpp"
#include "twins.hpp"

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace accel::standin {
namespace {

constexpr std::size_t alignment = 256;

class TwinProgram final : public Program {
public:
    TwinProgram(detail::Driver& cpu, detail::Image image) : cpu_(cpu), image_(std::move(image)) {}

    /// One of accel's own is its twin's. Any other is zeroed: initial values are not read.
    Result<void*> global(const detail::ImageGlobal& global) override {
        if (const detail::KernelRecord* record = twin_of(global.symbol).record) {
            return record->global.address;
        }
        const std::lock_guard lock(mutex_);
        return globals_.try_emplace(global.symbol, global.bytes).first->second.data();
    }

    Result<> run(const std::string& kernel, const Dispatch& dispatch) override {
        const auto [twin, axis] = twin_of(kernel);
        if (twin == nullptr) {
            return success();
        }
        std::vector<void*> parameters;
        parameters.reserve(dispatch.parameters.size());
        for (const auto& bytes : dispatch.parameters) {
            parameters.push_back(const_cast<std::byte*>(bytes.data()));
        }
        detail::LaunchHeader header{};
        std::memcpy(&header, parameters.back(), sizeof header);
        Dim3 grid = dispatch.grid;
        if (header.blocks_asked != 0) {
            (axis == 0 ? grid.x : axis == 1 ? grid.y : grid.z) = header.blocks_asked;
        }
        auto* function =
            reinterpret_cast<detail::FunctionHandle>(const_cast<detail::CpuKernel*>(&twin->cpu));
        ACCEL_TRY(const detail::StreamHandle stream, own_stream());
        ACCEL_TRY(cpu_.launch(stream, {function, grid, dispatch.block, dispatch.shared_bytes,
                                       parameters.data(), false, dispatch.is_cooperative}));
        return cpu_.wait(stream);
    }

private:
    Twin twin_of(const std::string& kernel) {
        const std::lock_guard lock(mutex_);
        const auto [known, is_new] = twins_.try_emplace(kernel);
        if (is_new) {
            known->second = find_twin(image_, kernel);
        }
        return known->second;
    }

    /// Each of the machine's streams is a thread, which has a stream of the CPU backend.
    Result<detail::StreamHandle> own_stream() {
        thread_local std::shared_ptr<detail::OpaqueStream> stream;
        if (!stream) {
            ACCEL_TRY(const detail::StreamHandle made, cpu_.create_stream(0));
            stream.reset(made, [&cpu = cpu_](detail::StreamHandle old) { (void)cpu.destroy(old); });
        }
        return stream.get();
    }

    detail::Driver& cpu_;
    detail::Image image_;
    std::mutex mutex_;
    std::map<std::string, Twin> twins_;
    std::map<std::string, std::vector<std::byte>> globals_;
};

class TwinEngine final : public Engine {
public:
    TwinEngine(Backend vendor, int wave_size, std::unique_ptr<detail::Driver> cpu)
        : vendor_(vendor), wave_size_(wave_size), cpu_(std::move(cpu)) {}

    [[nodiscard]] Hardware hardware() const override {
        const bool amd = vendor_ == Backend::hip;
        return {.name = amd ? "AMD GPU (stand-in)" : "NVIDIA GPU (stand-in)",
                .architecture = amd ? "gfx1100" : "sm_90",
                .memory = std::size_t{8} << 30,
                .compute_units = 2,
                .wave_size = wave_size_,
                .registers_host_memory = true};
    }

    void* allocate(std::size_t bytes) override {
        void* address = nullptr;
        return posix_memalign(&address, alignment, bytes) == 0 ? address : nullptr;
    }
    void release(void* address) override { std::free(address); }

    Result<std::unique_ptr<Program>> load(const detail::Image& image) override {
        return std::make_unique<TwinProgram>(*cpu_, image);
    }

private:
    Backend vendor_;
    int wave_size_;
    std::unique_ptr<detail::Driver> cpu_;
};

} // namespace

Result<std::unique_ptr<Engine>> make_twin_engine(Backend vendor) {
    ACCEL_TRY(detail::Platform * platform, detail::load_cpu());
    ACCEL_TRY(auto cpu, platform->open(0));
    ACCEL_TRY(const DeviceInfo info, platform->describe(0));
    return std::make_unique<TwinEngine>(vendor, static_cast<int>(info.wave_size), std::move(cpu));
}

} // namespace accel::standin
