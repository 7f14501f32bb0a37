#include "dispatch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <numbers>
#include <thread>

namespace accel::testing::engine {
namespace {

/// Instructions that a wave runs before the next has its turn, so that one can wait for another.
constexpr int time_slice = 4096;
/// Fills memory that a GPU leaves undefined, so that no kernel passes by relying on zeros.
constexpr std::byte undefined{0xcd};

/// tinygrad's routines read the inline constants as if they were registers.
constexpr auto inline_constants = [] {
    std::array<std::uint32_t, 128> values{};
    for (std::uint32_t i = 0; i <= 80; ++i) {
        values[i] = i <= 64 ? i : 64 - i;
    }
    std::size_t next = 112;
    for (const double real : {0.5, -0.5, 1., -1., 2., -2., 4., -4., 0.5 / std::numbers::pi}) {
        values[next++] = std::bit_cast<std::uint32_t>(static_cast<float>(real));
    }
    return values;
}();

std::uint32_t threads_in(const Dispatch& dispatch) {
    return dispatch.block[0] * dispatch.block[1] * dispatch.block[2];
}

bool is_at(const Instruction& instruction, std::span<const std::byte> code) {
    const std::size_t size = instruction.encoding.size();
    bool is_same = size <= code.size();
    for (std::size_t at = 0; is_same && at < size; at += 4) {
        is_same = std::memcmp(&code[at], &instruction.encoding[at], 4) == 0;
    }
    return is_same;
}

} // namespace

void Executor::run(const Dispatch& dispatch, bool is_cooperative) {
    dispatch_ = &dispatch;
    const std::uint64_t count =
        std::uint64_t{dispatch.grid[0]} * dispatch.grid[1] * dispatch.grid[2];
    const std::size_t at_once = is_cooperative ? count : 1;
    blocks_.resize(std::max(blocks_.size(), at_once));
    const std::span running = std::span(blocks_).first(at_once);
    const std::size_t waves =
        (threads_in(dispatch) + dispatch.wave_width - 1) / dispatch.wave_width;
    for (Block& block : running) {
        block.storage.resize(std::max(block.storage.size(), waves));
        block.waves = std::span(block.storage).first(waves);
        block.shared.resize(dispatch.shared_bytes);
        block.stacks.assign(std::size_t{threads_in(dispatch)} * dispatch.stack_bytes, undefined);
        // A function saves registers of every lane, also of those that have no thread.
        block.stacks.resize(waves * dispatch.wave_width * dispatch.stack_bytes);
    }
    for (std::uint64_t rank = 0; rank < count && !stop_;) {
        for (Block& block : running) {
            start(block, rank++);
        }
        for (bool is_busy = true; is_busy && !stop_;) {
            is_busy = false;
            for (Block& block : running) {
                for (Wave& wave : block.waves) {
                    take_turn(block, wave);
                }
                is_busy |= wake_waves(block.waves);
            }
        }
    }
}

void Executor::start(Block& block, std::uint64_t rank) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        block.index[axis] = static_cast<std::uint32_t>(rank % dispatch_->grid[axis]);
        rank /= dispatch_->grid[axis];
    }
    std::ranges::fill(block.shared, undefined);
    for (std::uint32_t i = 0; i < block.waves.size(); ++i) {
        start(block, block.waves[i], i * dispatch_->wave_width);
    }
}

void Executor::start(Block& block, Wave& wave, std::uint32_t first_thread) {
    const Dispatch& dispatch = *dispatch_;
    wave.width = dispatch.wave_width;
    wave.pc = dispatch.entry;
    wave.state = State::running;
    wave.memory = &memory_;
    wave.cells = &cells_;
    wave.shared = block.shared;
    wave.stack_bytes = dispatch.stack_bytes;
    wave.stacks = block.stacks.data() + std::size_t{first_thread} * wave.stack_bytes;

    wave.scalars = dispatch.scalars;
    std::ranges::copy(inline_constants, &wave.scalars[128]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        wave.scalars[dispatch.block_index_registers[axis]] |= block.index[axis]
                                                              << dispatch.block_index_shifts[axis];
    }
    const std::uint32_t lanes = std::min(wave.width, threads_in(dispatch) - first_thread);
    wave.set_pair(exec_register, low_bits(lanes));
    const auto [width, height, depth] = dispatch.block;
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
        const std::uint32_t thread = first_thread + lane;
        wave.vector(0)[lane] =
            thread % width | thread / width % height << 10 | thread / width / height << 20;
    }
}

const Instruction& Executor::fetch(Wave& wave) {
    const std::uint64_t offset = wave.pc - dispatch_->code_address;
    if (offset >= dispatch_->code.size() || offset % 4 != 0) {
        throw Fault(fmt::format("jumped to {:#x}, which is not code of its module", wave.pc));
    }
    const auto code = dispatch_->code.subspan(offset);
    wave.instruction = code.data();
    // The runtime may have loaded another module at this address since.
    const Instruction*& recent = recent_[wave.pc / 4 % (1 << 16)];
    if (recent == nullptr || recent->wave_width != wave.width || !is_at(*recent, code)) {
        recent = &translator_.translate(code, wave.width);
    }
    return *recent;
}

void Executor::take_turn(const Block& block, Wave& wave) {
    const Instruction* running = nullptr;
    std::uint64_t pc = wave.pc;
    const auto with_place = [&](const Fault& fault) {
        return fmt::format("{} (at {}{:#x}, block {},{},{}, wave {})", fault.what(),
                           running != nullptr ? running->name + ", " : "",
                           pc - dispatch_->code_address, block.index[0], block.index[1],
                           block.index[2], &wave - block.waves.data());
    };
    try {
        for (int i = 0; i < time_slice && wave.state == State::running; ++i) {
            pc = wave.pc;
            running = nullptr;
            running = &fetch(wave);
            wave.pc += running->encoding.size();
            for (const Step& step : running->steps) {
                step.handler(wave, step);
            }
        }
    } catch (const PageFault& fault) {
        throw PageFault(with_place(fault), fault.address);
    } catch (const Fault& fault) {
        throw Fault(with_place(fault));
    }
}

/// False once every wave has ended. A barrier opens when no wave can still reach it.
bool Executor::wake_waves(std::span<Wave> waves) {
    const auto any = [&](State state) { return std::ranges::count(waves, state, &Wave::state); };
    const bool working = any(State::running) != 0;
    const bool sleeping = any(State::sleeping) != 0;
    if (sleeping && !working) {
        // Probably waiting for the host, which may need this core.
        std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    const State woken = working || sleeping ? State::sleeping : State::at_barrier;
    for (Wave& wave : waves) {
        if (wave.state == woken) {
            wave.state = State::running;
        }
    }
    return any(State::running) != 0;
}

} // namespace accel::testing::engine
