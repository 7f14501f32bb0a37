// Branches, calls, barriers and clocks, and the call into tinygrad's code.
#include "wave.hpp"

#include <fmt/core.h>

#include <atomic>
#include <chrono>

namespace accel::testing::engine {
namespace {

void run_routine(Wave& wave, const Step& step) {
    // A routine reads its operands' numbers from the instruction at the program counter.
    wave.set_pair(pc_register, reinterpret_cast<std::uintptr_t>(wave.instruction));
    const std::array<void*, 6> buffers{
        wave.scalars.data(),           wave.vector(0), nullptr, nullptr, nullptr,
        wave.vector(first_accumulator)};
    step.routine(buffers[step.buffers[0]], buffers[step.buffers[1]], buffers[step.buffers[2]],
                 buffers[step.buffers[3]]);
}

template <bool IfZero>
void branch(Wave& wave, const Step& step) {
    if ((read_scalar(wave, step.sources[0]) == 0) == IfZero) {
        wave.pc += static_cast<std::uint64_t>(step.immediate);
    }
}

void get_pc(Wave& wave, const Step& step) { write_scalar(wave, step.target, wave.pc); }

void call(Wave& wave, const Step& step) {
    const std::uint64_t callee = read_scalar(wave, step.sources[0]);
    write_scalar(wave, step.target, wave.pc);
    wave.pc = callee;
}

template <State Next>
void enter(Wave& wave, const Step& /*step*/) {
    wave.state = Next;
}

void trap(Wave& /*wave*/, const Step& step) {
    throw Fault(fmt::format("executed s_trap {}", step.immediate));
}

// AMD's real-time counter runs at 100 MHz. The cycle counters read the same.
void read_clock(Wave& wave, const Step& step) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    write_scalar(wave, step.target, static_cast<std::uint64_t>(now.count()) / 10);
}

void fence(Wave& /*wave*/, const Step& /*step*/) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

void nothing(Wave& /*wave*/, const Step& /*step*/) {}

constexpr NamedHandler handlers[] = {
    {"routine", run_routine},
    {"branch_if_zero", branch<true>},
    {"branch_unless_zero", branch<false>},
    {"get_pc", get_pc},
    {"call", call},
    {"sleep", enter<State::sleeping>},
    {"barrier", enter<State::at_barrier>},
    {"end", enter<State::ended>},
    {"trap", trap},
    {"clock", read_clock},
    {"fence", fence},
    {"nothing", nothing},
};

} // namespace

std::span<const NamedHandler> control_handlers() { return handlers; }

} // namespace accel::testing::engine
