// What the threads share: accel's objects, each with the model of its state.
#pragma once

#include "ledger.hpp"

namespace model {

/// What the model predicts of some elements.
struct Prediction {
    Values values;
    /// The failures from which the values derive.
    Tickets causes;
};

/// The smallest part of a buffer that an operation uses. The order in which threads take its lock
/// is the order of their operations in the model.
struct Segment {
    std::mutex mutex;
    Prediction predicted;
};

struct ModelledBuffer {
    static constexpr u32 segment_count = 4;

    View<u32> whole;
    Memory memory = Memory::device;
    std::array<Segment, segment_count> segments;
};

/// A view of adjacent segments. The calls that read or change the model need a RegionLock.
struct Region {
    std::shared_ptr<ModelledBuffer> buffer;
    std::span<Segment> segments;
    View<u32> view;

    [[nodiscard]] Prediction predicted() const;

    /// Each of these does to the model what the operation of its name does to the device.
    void assign(const Values& values) const;
    void copy_from(const Region& source) const;
    void stir(u32 ingredient) const;
    void blend_from(const Region& source) const;
    void spoil(Ticket ticket) const;
};

/// Locks the segments of one region, or of two that do not overlap.
class RegionLock {
public:
    explicit RegionLock(const Region& first, const Region& second = {});

private:
    std::vector<std::unique_lock<std::mutex>> locks_;
};

struct SharedStream {
    explicit SharedStream(Stream made) : stream(std::move(made)) {}

    Stream stream;
    /// An error names one failure and only counts the stream's others, which the ledger could not
    /// tell apart. So a stream gets its next failure only after the last one's author has waited.
    std::atomic<bool> has_failure = false;
};

/// Stirs `to` with the ingredient, and then blends `from` into it.
struct RecordedGraph {
    Graph graph;
    Region from;
    Region to;
    u32 ingredient;
    bool has_callback;
};

/// Threads increment all its elements with no lock of the test's.
struct Counter {
    View<u32> values;
    std::optional<Graph> increment;
    /// How many calls that increment it have begun, and how many have returned.
    std::atomic<u32> begun = 0;
    std::atomic<u32> returned = 0;
};

struct World {
    /// In elements.
    struct Sizes {
        u32 segment;
        u32 racing;
    };

    World(Device chosen, Sizes chosen_sizes) : device(std::move(chosen)), sizes(chosen_sizes) {}

    Device device;
    Sizes sizes;
    Ledger ledger;
    std::atomic<u32> callbacks_enqueued = 0;
    std::atomic<u32> callbacks_run = 0;
    std::atomic<std::uint64_t> steps_done = 0;

    std::array<Slot<ModelledBuffer>, 4> buffers;
    std::array<Slot<SharedStream>, 4> streams;
    std::array<Slot<RecordedGraph>, 2> graphs;
    std::array<Counter, 2> counters;
    /// Threads overwrite all of one with a single value, again with no lock of the test's.
    std::array<View<u32>, 2> uniform;
};

} // namespace model
