// Running blocks on one worker.
//
// Threads run one after another in a plain loop on a single fiber. When one has to wait for the
// others, it keeps that fiber and the loop goes on in the next, so only kernels that meet pay.
#pragma once

#include "fiber.hpp"
#include "grid.hpp"

#include <array>

namespace accel::detail {

class BlockRunner final : public CpuScheduler {
public:
    BlockRunner();

    /// Runs the grid's blocks until none is left to take. False if it could not get a stack.
    bool run(Grid& grid);

    bool meet(u64 index, Meeting& meeting) noexcept override;
    void end_thread(u64 index) noexcept override;
    void* shared(const void* site, std::size_t bytes, std::size_t alignment) noexcept override;

private:
    /// A fiber, and the threads that it is running.
    struct Strand {
        std::unique_ptr<Fiber> fiber;
        u64 end = 0;
    };

    /// What a waiting thread is told when it is resumed.
    enum class Verdict { met, stuck, dropped };

    struct SharedArray {
        const void* site;
        void* address;
    };

    static void strand_body(void* runner);
    bool open_next_block();
    void run_unstarted();
    void leave_rest_to_others(u64 index);
    bool start_strand();
    void resume(Strand& strand);
    void wake(u32 rank, Verdict verdict);
    void advance_meetings();
    void drop_waiting();

    Grid* grid_ = nullptr;
    Grid::Chunk chunk_;
    CpuBlock block_;
    /// The block's threads that have not started are those from here up to `block_end_`.
    u64 unstarted_ = 0;
    u64 block_end_ = 0;

    /// Each thread that waits holds one, so a block needs at most one for each thread.
    std::array<Strand, cpu_block_threads> strands_;
    std::size_t strand_count_ = 0;
    std::vector<Strand*> idle_;
    Strand* running_ = nullptr;
    Verdict verdict_ = Verdict::met;

    // By rank.
    std::array<Meeting*, cpu_block_threads> meetings_{};
    std::array<Strand*, cpu_block_threads> waiters_{};
    std::array<u32, cpu_block_threads> released_{};
    u32 waiting_ = 0;

    /// Dynamic shared memory, then each static array in the order of first use.
    alignas(128) std::byte shared_[cpu_shared_bytes];
    std::size_t shared_used_ = 0;
    std::vector<SharedArray> arrays_;
};

} // namespace accel::detail
