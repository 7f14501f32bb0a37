// The algorithms when some threads have panicked or returned.
#include "edge_kernels.hpp"
#include "support.hpp"

namespace {

constexpr std::uint32_t sum_limit = 1'000'000'000;

/// Ones, of which one can be made too large, and a count of the garbage that the operator meets.
struct SealedInput {
    explicit SealedInput(std::size_t length)
        : in(device().upload(std::vector(length, Sealed{1, Sealed::mark})).value()),
          out(device().allocate<Sealed>(length).value()) {}

    void set(std::size_t position, std::uint32_t value) {
        accel::fill(in.view(position, 1).value(), {value, Sealed::mark}).value();
    }

    void check_panicked(const accel::Result<>& result) const {
        REQUIRE(result.has_error());
        CHECK(result.error().kind() == accel::ErrorKind::panic);
        CHECK(result.error().message().find("< limit") != std::string::npos);
        CHECK(garbage.download().value()[0] == 0);
    }

    void check_scanned() const {
        std::vector<Sealed> wanted(in.size());
        for (std::uint32_t i = 0; i < wanted.size(); ++i) {
            wanted[i] = {i + 1, Sealed::mark};
        }
        CHECK((out.download().value() == wanted));
    }

    accel::Buffer<Sealed> in;
    accel::Buffer<Sealed> out;
    accel::Buffer<std::uint32_t> garbage = device().allocate<std::uint32_t>(1).value();
    AddBelow op{sum_limit, garbage.data()};
};

std::size_t several_tiles() { return is_slow() ? 20'000 : is_cpu() ? 100'000 : 5'000'000; }

} // namespace

TEST_CASE("a panic in a scan's operator is returned") {
    const std::size_t length = several_tiles();
    SealedInput data(length);
    for (const std::size_t position : {0UL, 5'119UL, length / 2 + 77}) {
        CAPTURE(position);
        data.set(position, sum_limit);
        data.check_panicked(accel::inclusive_scan(device(), data.in, data.out, data.op));
        data.set(position, 1);
    }
    // No tile's own total reaches this limit, so the panic comes while tiles are joined.
    const AddBelow low{17'000, data.op.garbage};
    data.check_panicked(accel::exclusive_scan(device(), data.in, data.out, {0, Sealed::mark}, low));

    accel::inclusive_scan(device(), data.in, data.out, data.op).value();
    data.check_scanned();
}

TEST_CASE("a panic in a graph's scan is returned, and another kernel's does not disturb it") {
    SealedInput data(several_tiles());
    const auto record = [&](bool after_panic) {
        return accel::Graph::record(device(), [&](accel::Stream& stream) -> accel::Result<> {
            ACCEL_TRY(accel::launch<always_panics>(stream, accel::Threads{after_panic ? 1 : 0}));
            return accel::inclusive_scan(stream, data.in, data.out, data.op);
        });
    };
    const auto graph = record(false).value();
    data.set(100, sum_limit);
    data.check_panicked(graph.run());
    data.set(100, 1);
    graph.run().value();
    data.check_scanned();

    accel::fill(data.out, {}).value();
    CHECK(record(true).value().run().has_error());
    data.check_scanned();
}

TEST_CASE("a panic in a reduce's first launch leaves no garbage for its second") {
    SealedInput data(several_tiles());
    const auto stream = device().create_stream().value();
    data.set(9'000, sum_limit);
    const auto total = data.out.view(0, 1).value();
    accel::reduce(stream, data.in, total, {0, Sealed::mark}, data.op).value();
    data.check_panicked(stream.wait());
}

TEST_CASE("the lanes that outlive a panic give the operator no garbage") {
    namespace inner = accel::detail::algorithms;
    SealedInput data(12'000);
    const auto total = data.out.view(0, 1).value();
    for (const std::size_t position : {1UL, 63UL, 70UL}) {
        CAPTURE(position);
        data.set(position, sum_limit);
        data.check_panicked(
            accel::run<sealed_in_block>(device(), accel::Threads{200}, data.in, data.op, data.out));
        data.check_panicked(inner::run_scan<inner::Scan<Sealed, AddBelow>>(
            device(), inner::Style::cooperative, data.in, data.out, {}, data.op));
        data.check_panicked(inner::run_reduce<inner::Reduce<Sealed, AddBelow>>(
            device(), inner::Style::cooperative, data.in, total, {0, Sealed::mark}, data.op));
        data.set(position, 1);
    }
}

TEST_CASE("block algorithms combine the threads that have not returned") {
    const auto check = [](std::uint32_t threads, auto stays_at) {
        std::vector<int> stays(threads);
        for (std::uint32_t i = 0; i < threads; ++i) {
            stays[i] = stays_at(i) ? 1 : 0;
        }
        const int count = std::accumulate(stays.begin(), stays.end(), 0);
        std::vector<Remaining> wanted(threads);
        Digits before{0, 1};
        for (std::uint32_t i = 0; i < threads; ++i) {
            if (stays[i] != 0) {
                wanted[i] = {count, Append{}(before, {i, 3}), Append{}({7, 3}, before)};
                before = wanted[i].inclusive;
            }
        }
        auto out = device().allocate<Remaining>(threads).value();
        accel::run<among_remaining>(device(), accel::Shape{accel::Grid{1}, accel::Block{threads}},
                                    device().upload(stays).value(), out)
            .value();
        CAPTURE(count);
        CHECK((out.download().value() == wanted));
    };
    check(64, [](std::uint32_t i) { return i < 45; });
    check(256, [](std::uint32_t i) { return i < 45; });
    check(256, [](std::uint32_t i) { return i >= 150; });
    check(200, [](std::uint32_t i) { return i % 2 == 1; });
    check(300, [](std::uint32_t i) { return i / 64 != 1 && i * i % 7 < 2; });
    check(1024, [](std::uint32_t i) { return i == 1023; });
}
