#include "engine.hpp"

#include "../../emulator/emulator.hpp"

#include <cstdlib>

namespace accel::standin {
namespace {

using testing::Emulator;

class EmulatedProgram final : public Program {
public:
    EmulatedProgram(Emulator& emulator, std::uint64_t module)
        : emulator_(emulator), module_(module) {}
    EmulatedProgram(const EmulatedProgram&) = delete;
    EmulatedProgram& operator=(const EmulatedProgram&) = delete;
    ~EmulatedProgram() override { emulator_.unload(module_); }

    Result<void*> global(const detail::ImageGlobal& global) override {
        return emulator_.global(module_, global.symbol);
    }

    Result<> run(const std::string& kernel, const Dispatch& dispatch) override {
        std::vector<std::byte> packed;
        for (const auto& parameter : dispatch.parameters) {
            packed.insert(packed.end(), parameter.begin(), parameter.end());
        }
        return emulator_.run(module_, kernel, dispatch.grid, dispatch.block, dispatch.shared_bytes,
                             dispatch.stack_bytes, packed);
    }

private:
    Emulator& emulator_;
    std::uint64_t module_;
};

class EmulatorEngine final : public Engine {
public:
    explicit EmulatorEngine(std::unique_ptr<Emulator> emulator) : emulator_(std::move(emulator)) {}

    [[nodiscard]] Hardware hardware() const override {
        const char* chosen = std::getenv("ACCEL_STANDIN_ARCH");
        const std::string architecture = chosen != nullptr && *chosen != 0 ? chosen : "gfx1100";
        return {.name = "AMD GPU (emulated)",
                .architecture = architecture,
                .memory = std::size_t{1} << 30,
                .compute_units = 2,
                .wave_size = architecture.starts_with("gfx9") ? 64 : 32,
                .registers_host_memory = false};
    }

    void* allocate(std::size_t bytes) override { return emulator_->allocate(bytes); }
    void release(void* address) override { emulator_->release(address); }

    Result<std::unique_ptr<Program>> load(const detail::Image& image) override {
        ACCEL_TRY(const std::uint64_t module, emulator_->load(image.bytes));
        return std::make_unique<EmulatedProgram>(*emulator_, module);
    }

private:
    std::unique_ptr<Emulator> emulator_;
};

} // namespace

Result<std::unique_ptr<Engine>> make_emulator_engine(const std::string& checkout) {
    ACCEL_TRY(auto emulator, Emulator::start(checkout));
    return std::make_unique<EmulatorEngine>(std::move(emulator));
}

} // namespace accel::standin
