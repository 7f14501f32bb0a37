// Runs the waves of a dispatch. The worker loads this library and calls the two functions at the
// end; a loop in Python would be some fifty times slower.
#include "wave.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

namespace accel::testing::engine {

/// worker/engine.py declares the same structure.
struct Dispatch {
    std::byte* arena;
    std::uint64_t image;
    std::uint64_t image_bytes;
    std::uint64_t entry;
    const Step** steps;                      ///< For each word of the image; null until it runs.
    const Step* (*translate)(std::uint64_t); ///< Null for an instruction that cannot run.
    std::array<std::uint32_t, 3> grid;
    std::array<std::uint32_t, 3> block;
    std::uint32_t wave_width;
    std::uint32_t shared_bytes;
    std::uint32_t stack_bytes;
    std::array<std::uint32_t, 3> block_index_registers;
    std::array<std::uint32_t, 3> block_index_shifts;
    std::array<std::uint32_t, scalar_registers> scalars; ///< What every wave starts with.
};

namespace {

/// Instructions that a wave runs before the next has its turn, so that one can wait for another.
constexpr int time_slice = 4096;
/// Fills memory that a GPU leaves undefined, so that no kernel passes by relying on zeros.
constexpr std::byte undefined{0xcd};

class Block {
public:
    explicit Block(const Dispatch& dispatch)
        : dispatch_(dispatch), threads_(dispatch.block[0] * dispatch.block[1] * dispatch.block[2]),
          waves_((threads_ + dispatch.wave_width - 1) / dispatch.wave_width),
          shared_(dispatch.shared_bytes),
          stacks_(waves_.size() * dispatch.wave_width * dispatch.stack_bytes, undefined) {}

    void run(const std::array<std::uint32_t, 3>& index) {
        index_ = index;
        std::ranges::fill(shared_, undefined);
        for (std::uint32_t i = 0; i < waves_.size(); ++i) {
            start(waves_[i], i * dispatch_.wave_width);
        }
        do {
            for (Wave& wave : waves_) {
                take_turn(wave);
            }
        } while (wake_waves());
    }

private:
    void start(Wave& wave, std::uint32_t first_thread) {
        wave.width = dispatch_.wave_width;
        wave.pc = dispatch_.entry;
        wave.state = State::running;
        wave.arena = dispatch_.arena;
        wave.shared = shared_;
        wave.stack_bytes = dispatch_.stack_bytes;
        wave.stacks = stacks_.data() + std::size_t{first_thread} * wave.stack_bytes;
        // The third buffer is all of memory, from address zero.
        wave.routine_buffers = {
            wave.scalars.data(),           wave.vector(0), nullptr, nullptr, nullptr,
            wave.vector(first_accumulator)};

        wave.scalars = dispatch_.scalars;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            wave.scalars[dispatch_.block_index_registers[axis]] |=
                index_[axis] << dispatch_.block_index_shifts[axis];
        }
        const std::uint32_t lanes = std::min(wave.width, threads_ - first_thread);
        wave.set_pair(exec_register, low_bits(lanes));
        const auto [width, height, depth] = dispatch_.block;
        for (std::uint32_t lane = 0; lane < lanes; ++lane) {
            const std::uint32_t thread = first_thread + lane;
            wave.vector(0)[lane] =
                thread % width | thread / width % height << 10 | thread / width / height << 20;
        }
    }

    const Step& step_at(std::uint64_t pc) const {
        const std::uint64_t offset = pc - dispatch_.image;
        if (offset >= dispatch_.image_bytes || offset % 4 != 0) {
            throw Fault(fmt::format("jumped to {:#x}, which is not code of its module", pc));
        }
        const Step*& step = dispatch_.steps[offset / 4];
        if (step == nullptr) {
            step = dispatch_.translate(pc);
            if (step == nullptr) {
                throw Fault("reached an instruction that the emulator lacks");
            }
        }
        return *step;
    }

    void take_turn(Wave& wave) const {
        std::uint64_t pc = wave.pc;
        try {
            for (int i = 0; i < time_slice && wave.state == State::running; ++i) {
                const Step* step = &step_at(wave.pc);
                pc = wave.pc;
                wave.pc += step->size;
                for (; step != nullptr; step = step->next) {
                    step->handler(wave, *step);
                }
            }
        } catch (const Fault& fault) {
            throw Fault(fmt::format("{} (near code address {:#x}, block {},{},{}, wave {})",
                                    fault.what(), pc - dispatch_.image, index_[0], index_[1],
                                    index_[2], &wave - waves_.data()));
        }
    }

    [[nodiscard]] bool any(State state) const {
        return std::ranges::any_of(waves_, [=](const Wave& wave) { return wave.state == state; });
    }

    /// False once every wave has ended. A barrier opens when no wave can still reach it.
    bool wake_waves() {
        const bool working = any(State::running);
        const bool sleeping = any(State::sleeping);
        if (sleeping && !working) {
            // Probably waiting for the host, which may need this core.
            std::this_thread::sleep_for(std::chrono::microseconds(20));
        }
        const State woken = working || sleeping ? State::sleeping : State::at_barrier;
        for (Wave& wave : waves_) {
            if (wave.state == woken) {
                wave.state = State::running;
            }
        }
        return any(State::running);
    }

    const Dispatch& dispatch_;
    std::uint32_t threads_;
    std::array<std::uint32_t, 3> index_{};
    std::vector<Wave> waves_;
    std::vector<std::byte> shared_;
    std::vector<std::byte> stacks_;
};

void run_blocks(const Dispatch& dispatch) {
    Block block(dispatch);
    for (std::uint32_t z = 0; z < dispatch.grid[2]; ++z) {
        for (std::uint32_t y = 0; y < dispatch.grid[1]; ++y) {
            for (std::uint32_t x = 0; x < dispatch.grid[0]; ++x) {
                block.run({x, y, z});
            }
        }
    }
}

} // namespace

/// Null if no handler has that name.
extern "C" [[gnu::visibility("default")]] Handler accel_engine_handler(const char* name) {
    for (const auto handlers : {control_handlers(), float_handlers(), integer_handlers(),
                                lane_handlers(), memory_handlers()}) {
        const auto found = std::ranges::find(handlers, name, &NamedHandler::name);
        if (found != handlers.end()) {
            return found->handler;
        }
    }
    return nullptr;
}

/// Null when the kernel has ended, or else what stopped it, valid until the next call.
extern "C" [[gnu::visibility("default")]] const char* accel_engine_run(const Dispatch* dispatch) {
    static std::string failure;
    try {
        run_blocks(*dispatch);
        return nullptr;
    } catch (const Fault& fault) {
        failure = fault.what();
    } catch (const std::bad_alloc&) {
        failure = "needs more memory for its stacks than the host has";
    }
    return failure.c_str();
}

} // namespace accel::testing::engine
