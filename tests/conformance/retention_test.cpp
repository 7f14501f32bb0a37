// The runtime keeps no more than it needs: staging memory, cached blocks, heaps and callables.
#include "process.hpp"

#include "kernels/heap.hpp"
#include "kernels/services.hpp"

#include <malloc.h>

namespace conformance {
namespace {

TEST_CASE("retention: uploads reuse their pinned memory on a stream that is never idle") {
    constexpr int uploads = 200;
    constexpr int in_flight = 8;
    const std::size_t count = scaled(1U << 18, 1U << 18, 1U << 16);
    const std::vector<int> host(count, 3);
    auto target = zeros<int>(count);
    std::atomic<int> enqueued = 0;
    std::atomic<int> finished = 0;
    const Stream stream = new_stream();
    must(copy(stream, host, target));
    must(stream.then([] {}));
    must(stream.wait());

    // Pinned memory shows only in the size of the process. What 32 uploads would pin is measured
    // too, since a sanitizer multiplies it.
    must(device().trim());
    malloc_trim(0);
    const std::size_t empty = process_size().resident;
    const auto yardstick = zeros<int>(32 * count, Memory::pinned);
    const std::size_t before = process_size().resident;
    if (skipped(before < empty + 16 * count * sizeof(int),
                "pinned memory does not show in the resident size here")) {
        return;
    }

    for (int upload = 0; upload < uploads; ++upload) {
        // The host learns of progress from its own callbacks, and never through a wait of accel's.
        for (int seen = finished; seen <= upload - in_flight; seen = finished) {
            finished.wait(seen);
        }
        must(copy(stream, host, target));
        must(stream.then([&, successor = std::min(upload + 3, uploads)] {
            // The limit is short, since a driver may wait for this callback when it pins memory.
            for (int nap = 0; nap < 100 && enqueued < successor; ++nap) {
                std::this_thread::sleep_for(100us);
            }
            ++finished;
            finished.notify_one();
        }));
        ++enqueued;
    }
    CHECK(process_size().resident < before + 2 * (before - empty));
    must(stream.wait());
    CHECK(contents(target) == host);
}

TEST_CASE("retention: an idle block is reused, however many of its size are still busy") {
    if (skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait")) {
        return;
    }
    const auto allocate = [] { return must(device().allocate<int>(1 << 14, uninitialized)); };
    const auto held = [] {
        const MemoryUsage usage = must(device().memory_usage());
        return usage.in_use + usage.cached;
    };
    const Stream stream = new_stream();
    must(fill(stream, allocate(), 1));
    must(device().trim());
    std::vector<Buffer<int>> busy(40);
    std::ranges::generate(busy, allocate);
    auto idle = allocate();
    const std::size_t before = held();

    Gate gate(stream);
    for (auto& buffer : busy) {
        must(fill(stream, buffer, 1));
    }
    // The idle block is neither the oldest nor the newest in the cache.
    busy.resize(20);
    idle = {};
    busy.clear();
    for (int i = 0; i < 100; ++i) {
        allocate();
    }
    CHECK(held() <= before);
    gate.open();
    must(stream.wait());
}

constexpr std::size_t trial_heap = 4 * mebibyte;

Result<> use_the_heap(const Stream& stream, const View<char*>& out) {
    return launch<kernels::take>(stream, Threads{1}, kernels::Form::array, 1000, 1, out);
}

TEST_CASE("retention: trim gives back the heaps of threads that have ended") {
    const HeapSetting heap({.size = trial_heap});
    const std::size_t before = must(device().memory_usage()).in_use;
    on_threads(8, [](int) {
        must(run<kernels::take>(device(), Threads{1}, kernels::Form::array, 1000, 1,
                                zeros<char*>(1)));
    });
    must(device().trim());
    const MemoryUsage usage = must(device().memory_usage());
    CHECK(usage.in_use + usage.cached < before + trial_heap);
    CHECK(must(device().heap_usage()).reserved == 0);
    CHECK(must(device().heap_usage()).high_water >= 1000);
}

TEST_CASE("retention: idle streams share a heap, and work on after trim has taken it") {
    const HeapSetting heap({.size = trial_heap});
    auto out = zeros<char*>(1);
    const Graph graph = must(
        Graph::record(device(), [&](Stream& recording) { return use_the_heap(recording, out); }));
    std::vector<Stream> streams;
    for (int i = 0; i < 8; ++i) {
        const Stream& stream = streams.emplace_back(new_stream());
        must(i % 2 == 0 ? graph.launch(stream) : use_the_heap(stream, out));
        must(stream.wait());
    }
    CHECK(must(device().heap_usage()).reserved <= 2 * trial_heap);
    must(device().trim());
    CHECK(must(device().heap_usage()).reserved == 0);

    must(fill(out, nullptr));
    must(graph.launch(streams[0]));
    CHECK(contents(out)[0] != nullptr);
    must(fill(out, nullptr));
    must(use_the_heap(streams[1], out));
    CHECK(contents(out)[0] != nullptr);
}

TEST_CASE("retention: trim leaves a heap that keeps its allocations") {
    const HeapSetting heap({.size = trial_heap, .keep = true});
    auto sums = zeros<u64>(1);
    auto kept = zeros<std::vector<u64>*>(1);
    must(run<kernels::build_vector>(device(), Threads{1}, 10, zeros<u64>(1), kept));
    must(device().trim());
    REQUIRE(must(device().heap_usage()).reserved >= trial_heap);
    must(run<kernels::sum_and_delete>(device(), Threads{1}, kept, sums));
    CHECK(contents(sums)[0] == 45);
}

TEST_CASE("retention: a call that sees work end has its text, and has released its callables") {
    const Stream stream = new_stream();
    const Stream other = new_stream();
    auto sums = zeros<u64>(1, Memory::pinned);
    auto passed = zeros<int>(2);
    std::vector<u64> host(1);
    const std::function<void()> observers[] = {
        [&] { contents(sums); },
        [&] { must(sums.host_span()); },
        [&] { must(copy(sums, host)); },
        [&] { must(copy(other, sums, host)); },
        [&] { must(must(stream.record()).wait()); },
        [&] { must(device().wait()); },
    };
    for (const auto& observe : observers) {
        INFO("observer ", &observe - observers);
        const auto token = std::make_shared<u64>(1);
        must(launch<kernels::ask_host>(
            stream, Threads{1}, [token](u64, u32) { return *token; }, 1, sums));
        observe();
        CHECK(token.use_count() == 1);
    }

    std::atomic<std::ptrdiff_t> lines = 0;
    Capture capture;
    capture.on_text = [&](std::string_view piece) {
        std::this_thread::sleep_for(20ms);
        lines += std::ranges::count(piece, '\n');
    };
    must(launch<kernels::print_then_panic>(stream, Threads{2}, 2, 2, passed));
    CHECK(contents(passed) == std::vector{1, 1});
    CHECK(lines == 4);
    must(stream.wait());
}

TEST_CASE("retention: with ACCEL_EXACT_ALLOCATIONS, no allocation has room to spare") {
    if (ran_in_new_process({"ACCEL_EXACT_ALLOCATIONS=1"})) {
        return;
    }
    // Each buffer is dropped before the next, which a block of the cache could hold.
    for (const std::size_t count : {101U, 100U, 1U, 300'001U}) {
        const MemoryUsage before = must(device().memory_usage());
        const auto buffer = must(device().allocate<double>(count, uninitialized));
        const MemoryUsage after = must(device().memory_usage());
        CHECK(after.in_use - before.in_use == count * sizeof(double));
        // A real driver rounds what it reports as free.
        if (machine() == Machine::stand_in) {
            CHECK((before.free + before.cached) - (after.free + after.cached) ==
                  count * sizeof(double));
        }
    }
}

} // namespace
} // namespace conformance
