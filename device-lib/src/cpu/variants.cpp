// What the CPU's variants call. They keep no record of the running thread, so each call names it.
// compiler/targets/cpu/ writes the calls.
#include "../runtime.hpp"

namespace accel::detail {

/// Comes before a call that ends the thread, such as a panic.
extern "C" void accel_become_thread(const CpuBlock& block, u32 rank) noexcept {
    target::cpu_thread = {&block, block.first + rank};
}

extern "C" [[noreturn]] void accel_fail_thread(const CpuBlock& block, u32 rank, Fault fault,
                                               const char* file, u32 line, u64 a, u64 b) noexcept {
    accel_become_thread(block, rank);
    fail_with(fault, {file, line}, a, b);
}

/// Returns SplitRelease::calls, which is 0 only when every thread has ended.
extern "C" u64 accel_release_threads(const CpuBlock& block, SplitThreads& threads,
                                     const SplitCall* calls) noexcept {
    const SplitRelease release = block.scheduler->release(threads, calls);
    if (release.stuck_rank != cpu_block_threads) {
        const SplitCall& call = calls[threads.call[release.stuck_rank]];
        const bool is_barrier = call.kind == Collective::Kind::barrier;
        accel_fail_thread(block, release.stuck_rank,
                          is_barrier ? Fault::stuck_barrier : Fault::stuck_wave, call.file,
                          call.line, 0, 0);
    }
    return release.calls;
}

} // namespace accel::detail
