// Runs the waves of a kernel.
#pragma once

#include "translator.hpp"
#include "wave.hpp"

#include <atomic>

namespace accel::testing::engine {

/// A launch, and what each of its waves finds when it starts.
struct Dispatch {
    /// The allocation that holds the kernel and all that it may call.
    std::uint64_t code_address = 0;
    std::span<const std::byte> code;
    std::uint64_t entry = 0;
    std::array<std::uint32_t, 3> grid{};
    std::array<std::uint32_t, 3> block{};
    std::uint32_t wave_width = 0;
    std::uint32_t shared_bytes = 0;
    std::uint32_t stack_bytes = 0;
    std::array<std::uint32_t, 3> block_index_registers{};
    std::array<std::uint32_t, 3> block_index_shifts{};
    std::array<std::uint32_t, scalar_registers> scalars{};
};

/// Runs blocks on the calling thread. Each queue has its own.
class Executor {
public:
    /// Setting `stop` makes a running dispatch return soon.
    Executor(Translator& translator, const PageTable& memory, const std::atomic<bool>& stop)
        : translator_(translator), memory_(memory), stop_(stop) {}

    /// The blocks run one at a time, or else take turns. Throws a Fault if the kernel cannot go on.
    void run(const Dispatch& dispatch, bool is_cooperative);

private:
    struct Block {
        std::array<std::uint32_t, 3> index{};
        std::vector<Wave> storage;
        std::span<Wave> waves;
        std::vector<std::byte> shared;
        std::vector<std::byte> stacks;
    };

    void start(Block& block, std::uint64_t rank);
    void start(Block& block, Wave& wave, std::uint32_t first_thread);
    const Instruction& fetch(Wave& wave);
    void take_turn(const Block& block, Wave& wave);
    static bool wake_waves(std::span<Wave> waves);

    Translator& translator_;
    const PageTable& memory_;
    const std::atomic<bool>& stop_;
    /// The last instruction that ran at each address, modulo the size.
    std::vector<const Instruction*> recent_ = std::vector<const Instruction*>(1 << 16);
    Cells cells_;

    const Dispatch* dispatch_ = nullptr;
    std::vector<Block> blocks_;
};

} // namespace accel::testing::engine
