#include "emulator.hpp"

#include "arena.hpp"
#include "base/errors.hpp"
#include "worker_process.hpp"

#include <map>
#include <mutex>

namespace accel::testing {
namespace {

std::string hex(std::span<const std::byte> bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    text.reserve(2 * bytes.size());
    for (const std::byte byte : bytes) {
        text += digits[std::to_integer<std::size_t>(byte >> 4)];
        text += digits[std::to_integer<std::size_t>(byte) % 16];
    }
    return text;
}

std::string hex(const std::string& name) { return hex(std::as_bytes(std::span(name))); }

class Client final : public Emulator {
public:
    Client(std::unique_ptr<Arena> arena, std::unique_ptr<WorkerProcess> worker)
        : arena_(std::move(arena)), worker_(std::move(worker)) {}

    void* allocate(std::size_t bytes) override { return arena_->allocate(bytes); }
    void release(void* address) override { arena_->release(address); }

    Result<std::uint64_t> load(std::span<const std::byte> code_object) override {
        const std::string image = hex(code_object);
        Channel& channel = worker_->modules();
        ACCEL_TRY(const auto bytes, channel.ask("measure " + image, ErrorKind::invalid_image));
        void* memory = allocate(bytes);
        if (memory == nullptr) {
            return detail::fail(ErrorKind::out_of_memory,
                                "the emulator has no room for a module of {} bytes", bytes);
        }
        auto module = channel.ask(
            detail::to_text("load {} {}", reinterpret_cast<std::uintptr_t>(memory), image),
            ErrorKind::invalid_image);
        if (!module) {
            release(memory);
            return module;
        }
        const std::lock_guard lock(mutex_);
        module_memory_.emplace(module.value(), memory);
        return module;
    }

    void unload(std::uint64_t module) override {
        // This fails only where nothing is left to unload.
        (void)worker_->modules().ask(detail::to_text("unload {}", module),
                                     ErrorKind::invalid_argument);
        const std::lock_guard lock(mutex_);
        if (const auto memory = module_memory_.extract(module)) {
            release(memory.mapped());
        }
    }

    Result<void*> global(std::uint64_t module, const std::string& symbol) override {
        ACCEL_TRY(const auto address,
                  worker_->modules().ask(detail::to_text("global {} {}", module, hex(symbol)),
                                         ErrorKind::invalid_argument));
        return reinterpret_cast<void*>(address);
    }

    Result<> run(std::uint64_t module, const std::string& kernel, Dim3 grid, Dim3 block,
                 std::uint32_t shared_bytes, std::uint32_t stack_bytes,
                 std::span<const std::byte> parameters) override {
        ACCEL_TRY(worker_->dispatches().ask(
            detail::to_text("run {} {} {},{},{} {},{},{} {} {} {}", module, hex(kernel), grid.x,
                            grid.y, grid.z, block.x, block.y, block.z, shared_bytes, stack_bytes,
                            hex(parameters)),
            ErrorKind::invalid_argument));
        return success();
    }

private:
    std::unique_ptr<Arena> arena_;
    std::unique_ptr<WorkerProcess> worker_;
    std::mutex mutex_;
    std::map<std::uint64_t, void*> module_memory_;
};

} // namespace

Result<std::unique_ptr<Emulator>> Emulator::start(const std::string& checkout) {
    ACCEL_TRY(auto arena, Arena::create());
    ACCEL_TRY(auto worker, WorkerProcess::start(checkout, *arena));
    return std::unique_ptr<Emulator>(std::make_unique<Client>(std::move(arena), std::move(worker)));
}

} // namespace accel::testing
