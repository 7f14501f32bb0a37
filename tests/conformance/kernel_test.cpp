// Launch shapes and arguments, and what threads do together.
#include "support.hpp"

#include "kernels/plain.hpp"

namespace conformance {
namespace {

u32 wave() { return device().info().wave_size; }

TEST_CASE("launch: Threads runs a kernel exactly that often") {
    for (const u32 count : {0U, 1U, 31U, 64U, 257U, scaled(1'000'003, 100'003, 1025)}) {
        auto out = zeros<int>(count + 1);
        must(run<kernels::increment<int>>(device(), Threads{count}, out, 1));
        std::vector<int> expected(count, 1);
        expected.push_back(0);
        CHECK(contents(out) == expected);
    }
}

TEST_CASE("launch: index() is dense and the coordinates agree, for every shape") {
    for (const Shape& shape :
         {Shape{Grid{3}, Block{70}}, Shape{Grid{2, 3}, Block{5, 7}},
          Shape{Grid{2, 3, 2}, Block{3, 4, 5}}, Shape{Grid{1, 1, 5}, Block{1, 1, 3}}}) {
        const auto [width, height, depth] = static_cast<const detail::Axes&>(shape.block);
        const u64 per_block = width * height * depth;
        const u64 count = per_block * shape.grid.x * shape.grid.y * shape.grid.z;
        auto out = zeros<kernels::Position>(count);
        must(run<kernels::locate>(device(), shape, out));
        const auto is = [](Dim3 got, const detail::Axes& wanted) {
            return got.x == wanted.x && got.y == wanted.y && got.z == wanted.z;
        };
        const auto unrank = [](u64 rank, const detail::Axes& size) {
            return detail::Axes(rank % size.x, rank / size.x % size.y, rank / size.x / size.y);
        };
        u64 i = 0;
        for (const kernels::Position& at : contents(out)) {
            REQUIRE(at.visits == 1);
            REQUIRE(at.threads == count);
            REQUIRE(at.block_rank == i / per_block);
            REQUIRE(at.thread_rank == i++ % per_block);
            REQUIRE(at.wave_size == wave());
            REQUIRE(at.lane == at.thread_rank % wave());
            REQUIRE((is(at.block_size, shape.block) && is(at.grid_size, shape.grid)));
            REQUIRE(is(at.thread, unrank(at.thread_rank, shape.block)));
            REQUIRE(is(at.block, unrank(at.block_rank, shape.grid)));
        }
    }
}

TEST_CASE("launch: more than 2^32 threads all run") {
    if (skipped(machine() != Machine::gpu || is_small(),
                "only a real GPU runs 2^32 threads fast")) {
        return;
    }
    for (const u64 count : {u64{1} << 32, (u64{1} << 32) + 5}) {
        auto out = zeros<u64>(2);
        must(run<kernels::count_threads>(device(), Threads{count}, out));
        CHECK(contents(out) == std::vector<u64>{(count + 65535) / 65536, count - 1});
    }
}

TEST_CASE("launch: arguments of every kind arrive") {
    const auto a = must(device().upload(sequence(4, 10)));
    auto sum = zeros<int>(4);
    must(run<kernels::add>(device(), Threads{4}, a, View<const int>(a), sum));
    CHECK(contents(sum) == std::vector{20, 22, 24, 26});

    auto out = zeros<double>(1);
    const kernels::Padded padded{1, 0.25, {0, 0, 300}, a.span()};
    must(run<kernels::mix>(device(), Threads{1}, 'A', padded, true, u64{5000} << 40, out));
    must(run<kernels::increment<double>>(device(), Threads{1}, out, 0.5));
    CHECK(contents(out)[0] == 65 + 1 + 0.25 + 300 + 11 + 1000 + 5000 + 0.5);
}

TEST_CASE("launch: a shape past a limit is refused, with the limit") {
    const Limits& limits = device().info().limits;
    auto out = zeros<u64>(2);
    const auto attempt = [&](const detail::LaunchSize& size) {
        return run<kernels::count_threads>(device(), size, out);
    };
    using std::to_string;
    invalid(attempt(Shape{Grid{1}, Block{limits.block.x + 1}}), {to_string(limits.block.x)});
    invalid(attempt(Shape{Grid{1}, Block{1, 1, limits.block.z + 1}}), {to_string(limits.block.z)});
    invalid(attempt(Shape{Grid{1}, Block{64, 64}}), {"4096"});
    invalid(attempt(Shape{Grid{u64{limits.grid.x} + 1}, Block{1}}), {to_string(limits.grid.x)});
    invalid(attempt(Shape{Grid{1, u64{limits.grid.y} + 1}, Block{1}}), {to_string(limits.grid.y)});
    invalid(attempt(Shape{Grid{1}, Block{1}, limits.shared_memory_per_block + 1}), {"shared"});
    invalid(attempt(Shape{Grid{1}, Block{(u64{1} << 32) + 1}}));
    invalid(attempt(Shape{Grid{-1}, Block{1}}));
    invalid(attempt(Shape{Grid{1}, Block{0}}));
    invalid(attempt(Threads{-1}));
    if (limits.threads_per_axis / 256 < limits.grid.x) {
        invalid(attempt(Shape{Grid{limits.threads_per_axis / 256 + 1}, Block{256}}));
    }
    CHECK(contents(out) == std::vector<u64>(2));
    must(attempt(Shape{Grid{2}, Block{limits.threads_per_block}}));
    CHECK(contents(out) == std::vector<u64>{1, 2 * limits.threads_per_block - 1});
}

TEST_CASE("launch: bounds limit the block, and a grid stride covers any size") {
    CHECK(must(attributes<kernels::stride>(device())).max_threads_per_block == 64);
    for (const u32 threads : {1U, 100U, 1500U}) {
        auto out = zeros<int>(1000);
        must(run<kernels::stride>(device(), Threads{threads}, out));
        CHECK(contents(out) == sequence(1000));
    }
    invalid(run<kernels::stride>(device(), Shape{Grid{1}, Block{65}}, zeros<int>(1)),
            {"64", "stride"});
}

TEST_CASE("launch: attributes and occupancy") {
    const Limits& limits = device().info().limits;
    const KernelAttributes facts = must(attributes<kernels::reverse_blocks>(device()));
    CHECK(facts.max_threads_per_block >= 96);
    CHECK(facts.static_shared_bytes + facts.max_dynamic_shared_bytes <=
          limits.shared_memory_per_block);
    if (machine() == Machine::cpu) {
        CHECK(facts.image == "cpu");
    } else {
        check_contains(facts.image, {device().info().backend == Backend::cuda ? "sm_" : "gfx"});
    }
    if (machine() == Machine::gpu) {
        CHECK(facts.static_shared_bytes >= sizeof(int) * 2 * 96);
        CHECK(facts.registers > 0);
    }
    const u32 light = must(occupancy<kernels::reverse_blocks>(device(), Block{96}));
    const u32 heavy = must(
        occupancy<kernels::reverse_blocks>(device(), Block{96}, facts.max_dynamic_shared_bytes));
    CHECK(heavy >= 1);
    CHECK(light >= heavy);
    CHECK(light * 96 <= limits.threads_per_compute_unit);
    invalid(occupancy<kernels::reverse_blocks>(device(), Block{limits.threads_per_block + 1}));
}

TEST_CASE("block: each block and each array has its own shared memory") {
    const u32 blocks = scaled(2000, 50, 3);
    auto values = must(device().upload(sequence(96 * blocks)));
    must(run<kernels::reverse_blocks>(device(), Shape{Grid{blocks}, Block{8, 12}}, values));
    int i = 0;
    for (const int value : contents(values)) {
        REQUIRE(value == -(i / 96 * 96 + 95 - i % 96));
        ++i;
    }
}

TEST_CASE("block: dynamic shared memory, up to all that the device has") {
    const auto most = must(attributes<kernels::sum_dynamic>(device())).max_dynamic_shared_bytes;
    CHECK(most > (48 << 10));
    const u32 step = scaled(1, 1, 37);
    // The CPU learns of a kernel's static arrays only as it runs.
    for (const std::size_t bytes : {std::size_t{0}, std::size_t{1000}, most - 64}) {
        auto sums = zeros<u64>(3);
        must(run<kernels::sum_dynamic>(device(), Shape{Grid{3}, Block{64}, bytes}, step, sums));
        const u64 count = bytes / 4 / step;
        CHECK(contents(sums) == std::vector<u64>(3, count * (count - 1) / 2));
    }
}

TEST_CASE("block: barriers in a loop, without the threads that have ended") {
    for (const u32 survivors : {256U, 100U, 1U}) {
        auto out = zeros<u32>(survivors);
        must(run<kernels::rotate>(device(), Shape{Grid{1}, Block{256}}, survivors, 9, out));
        u32 i = 0;
        for (const u32 value : contents(out)) {
            REQUIRE(value == (i++ + 9) % survivors);
        }
    }
}

TEST_CASE("block: a meeting that can never complete is an error") {
    if (skipped(machine() != Machine::cpu, "a GPU's divergent barrier is undefined")) {
        return;
    }
    const Shape shape{Grid{2}, Block{64}};
    auto out = zeros<u64>(1);
    refused(run<kernels::diverge>(device(), shape, false, out), ErrorKind::panic,
            {"barrier", "plain.hpp:"});
    refused(run<kernels::diverge>(device(), shape, true, out), ErrorKind::panic, {"plain.hpp:"});
    must(run<kernels::rotate>(device(), Shape{Grid{1}, Block{64}}, 64, 1, zeros<u32>(64)));
}

TEST_CASE("wave: votes, in whole and partial waves and among the upper lanes") {
    const u32 half = wave() / 2;
    for (const u32 threads : {2 * wave(), wave() + half + 3, 5U}) {
        auto out = zeros<kernels::Votes>(threads);
        must(run<kernels::vote>(device(), Shape{Grid{1}, Block{threads}}, out));
        u32 i = 0;
        for (const kernels::Votes& votes : contents(out)) {
            INFO("thread ", i, " of ", threads);
            const u32 first = i / wave() * wave();
            const LaneMask present = all_lanes >> (64 - std::min(wave(), threads - first));
            const bool has_last = first + wave() >= threads;
            REQUIRE(votes.everyone == present);
            REQUIRE(votes.thirds == (present & 0x9249'2492'4924'9249));
            REQUIRE((votes.all_true && !votes.any_none));
            REQUIRE((votes.any_last == has_last && votes.all_but_last != has_last));
            if (i++ - first >= half) {
                REQUIRE(votes.upper == (present >> half << half));
                REQUIRE(votes.upper_first == first + half);
            }
        }
    }
}

TEST_CASE("wave: shuffles of values of any size") {
    auto out = zeros<kernels::Shuffled>(128);
    must(run<kernels::shuffle_lanes>(device(), Shape{Grid{1}, Block{16, 8}}, out));
    const auto got = contents(out);
    for (u32 i = 0; i < 128; ++i) {
        REQUIRE(got[i].reversed == u64{i ^ (wave() - 1)} * 0x1'0000'0001);
        REQUIRE(got[i].up == (i % wave() < 3 ? i : i - 3) + 0.5);
        REQUIRE(got[i].down == (i % wave() + 5 < wave() ? i + 5 : i));
        REQUIRE(got[i].butterfly == Dim3{i ^ 17, 7, (i ^ 17) * 2});
    }
}

template <class T, Scope S>
void check_atomics(u32 blocks) {
    kernels::Totals<T> start{};
    start.anded = -1;
    auto totals = must(device().upload(std::array{start}));
    // 31 threads in a row bring the values 1 to 31.
    must(run<kernels::update_totals<T, S>>(device(), Shape{Grid{blocks}, Block{93}}, totals));
    const auto got = contents(totals)[0];
    const auto sum = static_cast<T>(u64{blocks} * 3 * 496);
    CHECK(std::array{got.sum, -got.difference, got.swapped + got.displaced, got.looped,
                     got.referenced} == std::array{sum, sum, sum, sum, sum});
    CHECK(got.least == -31);
    CHECK(got.most == 31);
    if constexpr (std::integral<T>) {
        CHECK(got.ored == 0x7fff'ffff);
        CHECK(got.anded == ~T{0x7fff'ffff});
        CHECK(got.xored == 0);
    }
}

TEST_CASE("atomics: every operation, type and scope") {
    const u32 blocks = scaled(20, 20, 2);
    check_atomics<int, Scope::block>(1);
    check_atomics<std::int64_t, Scope::system>(blocks);
    check_atomics<float, Scope::device>(blocks);
    check_atomics<double, Scope::device>(blocks);
}

TEST_CASE("atomics: fences publish writes to other blocks") {
    const u32 threads = scaled(50'000, 5000, 300);
    auto out = zeros<u32>(2);
    must(run<kernels::sum_when_last>(device(), Threads{threads}, zeros<u32>(threads), out));
    CHECK(contents(out)[1] == u64{threads} * (threads - 1) / 2);
}

/// Rounds to nearest even, with `digits` significant bits and steps of at least 2^least.
float rounded(float value, int digits, int least, float greatest) {
    const int step = std::max(value == 0 ? least : std::ilogb(value) + 1 - digits, least);
    const double result = std::ldexp(std::nearbyint(std::ldexp(double{value}, -step)), step);
    return std::abs(result) > greatest ? std::copysign(INFINITY, value)
                                       : static_cast<float>(result);
}

TEST_CASE("half: Half and BFloat16 round to nearest even") {
    std::vector<float> values{0.0F, -0.0F, 65504, 65519,    65520,  2049,
                              2051, 257,   259,   0x1p-25F, 3.4e38F};
    std::mt19937 random(4);
    while (values.size() < scaled(20'000, 20'000, 500)) {
        const auto digits = static_cast<float>(static_cast<int>(random()) >> 8);
        values.push_back(std::ldexp(digits, static_cast<int>(random() % 48) - 52));
    }
    values.push_back(NAN);
    auto out = zeros<kernels::Narrowed>(values.size());
    must(
        run<kernels::narrow>(device(), Threads{values.size()}, must(device().upload(values)), out));
    const auto got = contents(out);
    for (std::size_t i = 0; i + 1 < values.size(); ++i) {
        REQUIRE(got[i].from_half == rounded(values[i], 11, -24, 65504));
        REQUIRE(got[i].from_brain == rounded(values[i], 8, -133, 0x1.fep127F));
        REQUIRE(got[i].half.bits == Half(values[i]).bits);
        REQUIRE(got[i].brain.bits == BFloat16(values[i]).bits);
    }
    CHECK((std::isnan(got.back().from_half) && std::isnan(got.back().from_brain)));
}

TEST_CASE("views: 2-D and 3-D views check each axis") {
    const auto in = must(device().upload(sequence(14)));
    auto out = zeros<int>(24);
    must(run<kernels::transpose>(device(), Shape{Grid{1}, Block{4, 3}}, in, out));
    CHECK(contents(must(out.view(11, 13))) ==
          std::vector{0, 0, 5, 10, 1, 6, 11, 2, 7, 12, 3, 8, 13});
    refused(run<kernels::transpose>(device(), Shape{Grid{1}, Block{5, 1}}, in, out),
            ErrorKind::panic, {"index 4", "size 4"});
    refused(run<kernels::transpose>(device(), Threads{1}, must(in.view(0, 13)), out),
            ErrorKind::panic, {"14", "size 13"});
}

} // namespace
} // namespace conformance
