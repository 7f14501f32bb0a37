#include "engine.hpp"

#include <cstdlib>
#include <map>
#include <mutex>

namespace accel::standin {
namespace {

constexpr std::size_t alignment = 256;

class TwinProgram final : public Program {
public:
    /// Zeroed: an image's initial values are not read.
    Result<void*> global(const detail::ImageGlobal& global) override {
        const std::lock_guard lock(mutex_);
        return globals_.try_emplace(global.symbol, global.bytes).first->second.data();
    }

    Result<> run(const std::string& /*kernel*/, const Dispatch& /*dispatch*/) override {
        return success();
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::vector<std::byte>> globals_;
};

class TwinEngine final : public Engine {
public:
    explicit TwinEngine(Backend vendor) : vendor_(vendor) {}

    [[nodiscard]] Hardware hardware() const override {
        const bool amd = vendor_ == Backend::hip;
        return {.name = amd ? "AMD GPU (stand-in)" : "NVIDIA GPU (stand-in)",
                .architecture = amd ? "gfx1100" : "sm_90",
                .memory = std::size_t{8} << 30,
                .compute_units = 2,
                .wave_size = 32,
                .registers_host_memory = true};
    }

    void* allocate(std::size_t bytes) override {
        void* address = nullptr;
        return posix_memalign(&address, alignment, bytes) == 0 ? address : nullptr;
    }
    void release(void* address) override { std::free(address); }

    Result<std::unique_ptr<Program>> load(const detail::Image& /*image*/) override {
        return std::make_unique<TwinProgram>();
    }

private:
    Backend vendor_;
};

} // namespace

Result<std::unique_ptr<Engine>> make_twin_engine(Backend vendor) {
    return std::make_unique<TwinEngine>(vendor);
}

} // namespace accel::standin
