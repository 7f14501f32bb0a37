#pragma once

#include "world.hpp"

#include <functional>

namespace model {

/// One thread of the test. It chooses operations at random, applies each to the device and to the
/// model, and compares the two whenever it reads.
class Worker {
public:
    Worker(World& world, u32 seed, u32 number)
        : world_(world), random_(seed, number), number_(number) {}

    /// Makes the world's objects. One worker does this before the others start.
    void populate();
    /// Runs that many operations, and then hears of all its failures.
    void work(u32 steps);
    /// Compares all that is left with the model, once the other workers have ended.
    void audit();

private:
    // ordered.cpp has the operations whose order the segments' locks fix.
    std::shared_ptr<ModelledBuffer> new_buffer();
    std::shared_ptr<RecordedGraph> new_graph();
    void replace_buffer();
    void replace_graph();
    void fill_region();
    void upload_region();
    void copy_region();
    void stir_region();
    void blend_regions();
    void stir_on_host();
    void replay_graph();
    void download_region();
    void take_snapshot();
    void check_snapshots();
    void compare(const View<u32>& view, const Prediction& predicted);

    // racing.cpp has the operations that take no lock of the test's.
    void populate_racing();
    void increment_counter();
    void read_counter();
    void check_counter(Counter& counter);
    void overwrite_uniform();
    void read_uniform();
    u32 common_value(const View<u32>& view);

    // failures.cpp causes failures, and makes the calls that must return them.
    void fail_in_stream();
    void fail_in_run();
    void wait_on_stream();
    void wait_on_device();
    void use_future();
    void get_future();
    /// Expects to know of its failures on that stream, or on all if it is null.
    void settle_failures(const SharedStream* waited);

    // streams.cpp has the operations on streams that involve no modelled data.
    std::shared_ptr<SharedStream> new_stream();
    void replace_stream();
    void order_by_event();
    void drop_in_callback();
    void trim();
    void call_back(const Stream& stream, std::function<void()> body);

    // worker.cpp has what the operations share.
    Memory any_memory();
    Stream any_stream();
    /// A stream, or nothing for the blocking form of a call.
    std::optional<Stream> stream_or_blocking();
    Region any_region(u32 segments);
    Region any_region();
    /// They have the same size and do not overlap.
    std::pair<Region, Region> two_regions();
    Values random_values(std::size_t count);
    /// Makes a call that may return any thread's failure, and gives that failure's ticket.
    std::optional<Ticket> attempt(const std::function<Result<>()>& call, bool is_future = false);
    /// Repeats such a call until it succeeds.
    void insist(const std::function<Result<>()>& call);
    /// Reads by any of the ways to the host.
    Values read(const View<u32>& view);

    /// A private copy of a region, which is compared later so that its copy overlaps other work.
    struct Snapshot {
        View<u32> view;
        Prediction predicted;
    };

    /// A failure of this thread's that it has not yet waited for.
    struct OpenFailure {
        Ticket ticket;
        std::weak_ptr<SharedStream> stream;
    };

    struct PendingFuture {
        Future future;
        /// This thread's failure on the future's stream, if it had one.
        std::optional<Ticket> covers;
    };

    World& world_;
    Random random_;
    u32 number_;
    std::vector<Snapshot> snapshots_;
    std::vector<OpenFailure> open_failures_;
    std::optional<PendingFuture> future_;
};

} // namespace model
