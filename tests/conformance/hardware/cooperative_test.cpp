#include "../support.hpp"

#include "kernels.hpp"

namespace conformance {
namespace {

using hardware::Mishap;
constexpr u32 rotated_block = 96;

u32 resident_blocks() {
    return must(occupancy<hardware::rotate_blocks>(device(), Block{rotated_block})) *
           device().info().compute_units;
}

/// Returns whether it has checked that the device refuses.
bool lacks_cooperative_launch() {
    if (device().info().capabilities.cooperative_launch) {
        return false;
    }
    auto values = zeros<int>(1);
    refused(run<hardware::rotate_blocks>(device(), Cooperative{}, values, 1, Mishap::none),
            ErrorKind::unsupported, {"cooperative"});
    return true;
}

struct Rotation {
    u32 blocks = is_small() ? std::min(resident_blocks(), 3U) : resident_blocks();
    Cooperative shape{Grid{blocks}, Block{rotated_block}};
    Buffer<int> values = must(device().upload(sequence(blocks * rotated_block)));

    Result<> enqueue(const Stream& stream, int rounds, Mishap mishap = Mishap::none) {
        return launch<hardware::rotate_blocks>(stream, shape, values, rounds, mishap);
    }

    void check(u32 rounds, u32 ended_threads = 0) const {
        auto expected = sequence(values.size());
        for (u32 i = 0; i < expected.size(); ++i) {
            if (i % rotated_block >= ended_threads) {
                expected[i] =
                    static_cast<int>((i + rounds * rotated_block) % values.size() + rounds);
            }
        }
        CHECK(contents(values) == expected);
    }
};

} // namespace

TEST_CASE("a grid barrier orders all the blocks that fit, on two streams at once and in a graph") {
    if (lacks_cooperative_launch()) {
        return;
    }
    const auto rounds = static_cast<int>(machine() == Machine::gpu ? scaled(501, 0, 5) : 3);
    std::array<Rotation, 2> both;
    const std::array streams{new_stream(), new_stream()};
    must(both[0].enqueue(streams[0], rounds));
    must(both[1].enqueue(streams[1], rounds, Mishap::first_threads_end));
    both[0].check(static_cast<u32>(rounds));
    both[1].check(static_cast<u32>(rounds), 3);

    Rotation recorded;
    const auto graph =
        must(Graph::record(device(), [&](Stream& stream) { return recorded.enqueue(stream, 1); }));
    must(graph.launch(streams[0]));
    must(graph.launch(streams[1]));
    recorded.check(2);
}

TEST_CASE("a cooperative launch with too many blocks, or a grid barrier in another, is refused") {
    Rotation rotation;
    refused(run<hardware::rotate_blocks>(device(), Threads{8}, rotation.values, 1, Mishap::none),
            ErrorKind::panic, {"kernels.hpp", "accel::Cooperative"});
    if (!lacks_cooperative_launch()) {
        rotation.shape.grid = Grid{1, resident_blocks() + 1};
        invalid(rotation.enqueue(new_stream(), 1),
                {"limit of " + std::to_string(resident_blocks()) + " that can run at once"});
        rotation.check(0);
    }
}

TEST_CASE("a block that fails leaves no other waiting at a grid barrier") {
    if (lacks_cooperative_launch()) {
        return;
    }
    const Stream stream = new_stream();
    must(Rotation().enqueue(stream, 5, Mishap::a_thread_panics));
    refused(stream.wait(), ErrorKind::panic, {"rotate_blocks", "in round 2"});
    if (!skipped(machine() != Machine::cpu || resident_blocks() < 2,
                 "only the CPU, with two cores, notices a block that has ended")) {
        must(Rotation().enqueue(stream, 1, Mishap::a_block_ends));
        refused(stream.wait(), ErrorKind::panic, {"another block has ended"});
    }
    Rotation after;
    must(after.enqueue(stream, 2));
    after.check(2);
}

} // namespace conformance
