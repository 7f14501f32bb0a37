// Running blocks on one worker.
//
// Threads run one after another in a plain loop on a single fiber. When one has to wait for the
// others, it keeps that fiber and the loop goes on in the next, so only kernels that wait pay
// for switching.
#pragma once

#include "cpu_launch.hpp"
#include "fiber.hpp"
#include "split_block.hpp"

#include <array>

namespace accel::detail {

/// Runs a launch's blocks one at a time, with the fibers and the shared memory that a block needs.
/// One worker uses it for a whole launch, and any worker may have it for a later one.
class BlockRunner final : public CpuScheduler {
public:
    BlockRunner();

    /// Runs blocks until none is left to take. Returns false if it could not get a stack.
    bool run(CpuLaunch& launch);

    Wakeup wait_at(u64 index, Collective& collective) noexcept override;
    void end_thread(u64 index) noexcept override;
    void* shared(SharedKey key, std::size_t bytes, std::size_t alignment) noexcept override;
    SplitRelease release(SplitThreads& threads, const SplitCall* calls) noexcept override;

private:
    /// A fiber that runs consecutive threads, up to the index `end`.
    struct ThreadLoop {
        std::unique_ptr<Fiber> fiber;
        u64 end = 0;
    };

    struct SharedArray {
        SharedKey key;
        void* address;
    };

    static void loop_body(void* runner);
    bool open_next_block();
    void run_unstarted();
    void leave_rest_to_others(u64 index);
    bool start_loop();
    void resume(ThreadLoop& loop);
    void wake(u32 rank, Wakeup wakeup);
    void advance_collectives();
    void cancel_waiting();

    CpuLaunch* launch_ = nullptr;
    CpuLaunch::Chunk chunk_;
    CpuBlock block_;
    /// The block's threads that have not started are those from here up to `block_end_`.
    u64 unstarted_ = 0;
    u64 block_end_ = 0;

    /// Each thread that waits holds one, so a block needs at most one for each thread.
    std::array<ThreadLoop, cpu_block_threads> loops_;
    std::size_t loop_count_ = 0;
    std::vector<ThreadLoop*> idle_;
    ThreadLoop* running_ = nullptr;
    Wakeup wakeup_ = Wakeup::completed;

    // The first two are indexed by a thread's rank in its block.
    std::array<Collective*, cpu_block_threads> collectives_{};
    std::array<ThreadLoop*, cpu_block_threads> waiters_{};
    std::array<u32, cpu_block_threads> released_{};
    u32 waiting_ = 0;
    SplitBlock split_;

    /// This holds the dynamic shared memory, then each static array in the order of first use.
    alignas(128) std::byte shared_[cpu_shared_bytes];
    std::size_t shared_used_ = 0;
    std::vector<SharedArray> arrays_;
};

} // namespace accel::detail
