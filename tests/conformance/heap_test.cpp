// The heap, and the standard library on top of it.
#include "support.hpp"

#include "kernels/heap.hpp"
#include "kernels/plain.hpp"

namespace conformance {
namespace {

using kernels::Form;
using Vector = std::vector<u64>;

/// What `launches` of kernels::build_vector leave.
Vector vector_sums(u32 threads, u64 length, u64 launches = 1) {
    Vector sums(threads);
    for (u64 i = 0; i < threads; ++i) {
        sums[i] = launches * (i * length + length * (length - 1) / 2);
    }
    return sums;
}

TEST_CASE("heap: random blocks of every form are aligned, intact and apart") {
    const u32 threads = scaled(8192, 512, 40);
    auto blocks = zeros<kernels::HeapBlock>(threads * kernels::blocks_per_thread);
    for (u64 seed = 1; seed <= scaled(3, 3, 1); ++seed) {
        INFO("seed ", seed);
        must(run<kernels::churn>(device(), Threads{threads}, seed, scaled(100, 100, 8), blocks));
        auto live = contents(blocks);
        std::sort(live.begin(), live.end(), [](auto& a, auto& b) { return a.bytes < b.bytes; });
        u64 end = 1;
        for (const auto& block : live) {
            const auto start = reinterpret_cast<u64>(block.bytes);
            REQUIRE(start % block.alignment == 0);
            REQUIRE(start >= end);
            end = start + block.size;
        }
    }
}

TEST_CASE("heap: freed blocks are reused") {
    const u32 threads = scaled(4096, 64, 8);
    const std::size_t live = std::size_t{threads} * 4000;
    const HeapSetting heap({.size = std::max(8 * live, mebibyte)});
    auto out = zeros<char*>(threads);
    must(run<kernels::take>(device(), Threads{threads}, Form::array, 4000, 100, out));
    const HeapUsage usage = must(device().heap_usage());
    CHECK(usage.high_water >= live);
    CHECK(usage.high_water <= 3 * live);
}

TEST_CASE("heap: a launch's memory is reclaimed when it ends") {
    const HeapSetting heap({.size = mebibyte});
    const u32 launches = scaled(10'000, 1000, 20);
    const u32 threads = scaled(256, 64, 8);
    const Stream stream = new_stream();
    auto sums = zeros<u64>(threads);
    auto leaked = zeros<Vector*>(threads);
    auto large = zeros<char*>(1);
    for (u32 i = 0; i < launches; ++i) {
        must(launch<kernels::build_vector>(stream, Threads{threads}, 20, sums, leaked));
        if (i < 20) {
            must(launch<kernels::take>(stream, Threads{1}, Form::array, mebibyte / 3, 1, large));
        }
    }
    must(stream.wait());
    CHECK(contents(sums) == vector_sums(threads, 20, launches));
}

TEST_CASE("heap: exhaustion panics and names the setting, or gives null") {
    const HeapSetting heap({.size = mebibyte});
    auto out = zeros<char*>(100);
    for (const u64 size : {u64{2 * mebibyte}, u64{1} << 32, u64{SIZE_MAX} - 15, u64{SIZE_MAX}}) {
        INFO("size ", size);
        refused(run<kernels::take>(device(), Threads{1}, Form::array, size, 1, out),
                ErrorKind::panic, {"set_heap"});
        for (const Form form : {Form::nothrow, Form::malloc, Form::calloc}) {
            must(run<kernels::take>(device(), Threads{1}, form, size, 1, out));
            CHECK(contents(out)[0] == nullptr);
        }
    }
    must(run<kernels::take>(device(), Threads{1}, Form::calloc, (u64{1} << 60) + 1, 1, out));
    CHECK(contents(out)[0] == nullptr);

    refused(run<kernels::take>(device(), Threads{100}, Form::array, 30'000, 1, out),
            ErrorKind::panic, {"set_heap"});
    must(run<kernels::take>(device(), Threads{8}, Form::array, 30'000, 1, out));
    must(device().set_heap({.size = 8 * mebibyte}));
    must(run<kernels::take>(device(), Threads{100}, Form::array, 30'000, 1, out));
    CHECK(std::ranges::count(contents(out), nullptr) == 0);
}

TEST_CASE("heap: kept memory lasts across launches and streams, until a reset") {
    const HeapSetting heap({.size = mebibyte, .keep = true});
    auto sums = zeros<u64>(40);
    auto kept = zeros<Vector*>(40);
    auto large = zeros<char*>(1);
    must(run<kernels::build_vector>(device(), Threads{40}, 10, zeros<u64>(40), kept));
    must(run<kernels::build_vector>(device(), Threads{40}, 7, sums, zeros<Vector*>(40)));
    const Stream stream = new_stream();
    must(launch<kernels::sum_and_delete>(stream, Threads{40}, kept, sums));
    must(stream.wait());
    CHECK(contents(sums) == vector_sums(40, 10));

    const auto take_half = [&] {
        return run<kernels::take>(device(), Threads{1}, Form::array, mebibyte / 2, 1, large);
    };
    must(take_half());
    refused(take_half(), ErrorKind::panic, {"set_heap"});
    CHECK(must(device().heap_usage()).high_water >= mebibyte / 2);
    must(device().reset_heap());
    CHECK(must(device().heap_usage()).high_water == 0);
    must(take_half());
}

TEST_CASE("heap: nothing is reserved until a kernel can allocate") {
    const HeapSetting heap({.size = 2 * mebibyte});
    must(run<kernels::iota>(device(), Threads{4}, zeros<int>(4), 0));
    CHECK(must(device().heap_usage()).reserved == 0);
    must(run<kernels::take>(device(), Threads{1}, Form::malloc, 100'000, 1, zeros<char*>(1)));
    must(run<kernels::take>(device(), Threads{1}, Form::malloc, 100, 1, zeros<char*>(1)));
    const HeapUsage usage = must(device().heap_usage());
    CHECK(usage.reserved >= 2 * mebibyte);
    CHECK(usage.high_water >= 100'000);
    CHECK(usage.high_water < 200'000);
}

TEST_CASE("heap: launches on another stream leave a running kernel's memory alone") {
    const HeapSetting heap({.size = mebibyte});
    const Stream holder = new_stream();
    const Stream other = new_stream();
    auto held = zeros<u64>(2);
    auto sums = zeros<u64>(16);
    auto leaked = zeros<Vector*>(16);
    // Loading a kernel may wait for those that run, so the first launch comes before.
    must(launch<kernels::build_vector>(other, Threads{16}, 30, sums, leaked));
    must(other.wait());
    std::atomic<bool> holding = false;
    std::atomic<bool> finished = false;
    int polls = 0;
    must(launch<kernels::hold_vector>(
        holder, Threads{1},
        [&] {
            holding = true;
            std::this_thread::sleep_for(1ms);
            // A device that runs one kernel at a time must be let go.
            return finished || ++polls > 300;
        },
        held));
    CHECK(eventually(holding));
    for (int i = 0; i < 3; ++i) {
        must(launch<kernels::build_vector>(other, Threads{16}, 30, sums, leaked));
    }
    must(other.wait());
    finished = true;
    must(holder.wait());
    CHECK(contents(held)[0] == 700);
    CHECK(contents(sums) == vector_sums(16, 30, 4));
}

TEST_CASE("graph: print, the heap and panics work in every replay") {
    const HeapSetting heap({.size = mebibyte});
    auto at = zeros<u32>(1);
    auto large = zeros<char*>(1);
    const Graph graph = must(Graph::record(device(), [&](Stream& stream) -> Result<> {
        ACCEL_TRY(launch<kernels::take>(stream, Threads{1}, Form::array, mebibyte / 2, 1, large));
        return launch<kernels::print_vector_at>(stream, Threads{1}, at);
    }));
    for (const u32 index : {0U, 7U, 8U, 2U}) {
        const Capture capture;
        must(fill(at, index));
        std::string expected = "[10, 20, 30] " + std::string(20, 's') + "\n";
        if (index < 3) {
            must(graph.run());
            expected += std::to_string(10 * (index + 1)) + "\n";
        } else {
            refused(graph.run(), ErrorKind::panic,
                    {"print_vector_at", "vector", "which is " + std::to_string(index)});
        }
        CHECK(capture.text == expected);
    }
}

TEST_CASE("image: no AMD kernel asks for the services that need PCIe atomics") {
    const detail::KernelFile& file = *detail::record<kernels::print_vector_at>().file;
    int checked = 0;
    for (const detail::EmbeddedImage& image : std::span(file.images, file.image_count)) {
        if (std::string_view(image.target).starts_with("gfx")) {
            const std::string_view bytes(reinterpret_cast<const char*>(image.begin),
                                         reinterpret_cast<const char*>(image.end));
            CHECK(bytes.find("amdhsa.kernels") != bytes.npos);
            CHECK(bytes.find("hidden_hostcall_buffer") == bytes.npos);
            CHECK(bytes.find("hidden_heap") == bytes.npos);
            ++checked;
        }
    }
    skipped(checked == 0, "this build has no AMD code");
}

template <double (*F)(unsigned)>
void check_agrees_with_host() {
    const u32 threads = scaled(200, 200, 6);
    auto out = zeros<double>(threads);
    must(run<kernels::evaluate<F>>(device(), Threads{threads}, out));
    const auto got = contents(out);
    for (u32 seed = 0; seed < threads; ++seed) {
        REQUIRE(got[seed] == doctest::Approx(F(seed)).epsilon(1e-12));
    }
}

TEST_CASE("library: vector, span, <algorithm>, <numeric> and <ranges>") {
    check_agrees_with_host<kernels::use_algorithms>();
}

TEST_CASE("library: string") { check_agrees_with_host<kernels::use_strings>(); }

TEST_CASE("library: the mem and str functions") {
    check_agrees_with_host<kernels::use_c_strings>();
}

TEST_CASE("library: array, optional, variant, tuple, <bit> and virtual calls") {
    check_agrees_with_host<kernels::use_vocabulary>();
}

TEST_CASE("library: <complex>") { check_agrees_with_host<kernels::use_complex>(); }

TEST_CASE("library: <random>") { check_agrees_with_host<kernels::use_random>(); }

TEST_CASE("library: deep recursion, on a larger stack") {
    const auto enlarged = device().set_stack_size(12 << 10);
    if (device().info().capabilities.stack_size) {
        must(enlarged);
    } else if (skipped(machine() != Machine::cpu, "the driver cannot set the stack's size")) {
        refused(enlarged, ErrorKind::unsupported);
        return;
    }
    check_agrees_with_host<kernels::use_recursion>();
}

} // namespace
} // namespace conformance
