// Conflicting work is atomic with respect to other threads, and nothing waits for more than it
// must.
#include "support.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <future>

namespace conformance {
namespace {

bool is_uniform(const std::vector<int>& values) {
    // This compares each element with the next, and is quick in a build without optimisation.
    return std::memcmp(values.data(), &values[1], (values.size() - 1) * sizeof(int)) == 0;
}

TEST_CASE("order: threads that increment one buffer lose no update") {
    const u32 size = scaled(1U << 16, 1U << 13, 32);
    const int rounds = static_cast<int>(scaled(500, 60, 6));
    auto values = zeros<int>(size);
    const auto increment = [&](const Stream& stream) {
        return launch<kernels::increment<int>>(stream, Threads{size}, values, 1);
    };
    const Graph graph = must(Graph::record(device(), increment));
    on_threads(8, [&](int thread) {
        const Stream stream = new_stream();
        for (int round = 0; round < rounds; ++round) {
            must(thread < 4    ? run<kernels::increment<int>>(device(), Threads{size}, values, 1)
                 : thread < 6  ? increment(stream)
                 : thread == 6 ? graph.launch(stream)
                               : graph.run());
        }
    });
    const auto got = contents(values);
    CHECK(std::ranges::count(got, 8 * rounds) == size);
}

TEST_CASE("order: kernels that write one buffer never overlap, whichever threads launch them") {
    // Kernels that overlap seldom lose an update on few cores, so the host watches them.
    auto sums = zeros<u64>(1);
    std::atomic<int> running = 0;
    std::atomic<int> overlaps = 0;
    const auto watch = [&](u64, u32) {
        overlaps += ++running > 1 ? 1 : 0;
        std::this_thread::sleep_for(1ms);
        --running;
        return u64{1};
    };
    const u32 rounds = scaled(10, 10, 2);
    on_threads(4, [&](int) {
        for (u32 round = 0; round < rounds; ++round) {
            // A stream's first launch takes longest, which gives another thread time to come
            // between.
            must(launch<kernels::ask_host>(new_stream(), Threads{1}, watch, 1, sums));
        }
    });
    CHECK(overlaps.load() == 0);
    CHECK(contents(sums)[0] == 4 * rounds);
}

TEST_CASE("order: blocking copies, fills and downloads never see half of each other") {
    // A large copy of plain host memory takes another route than a small one.
    for (const u32 size : {scaled(1U << 12, 1U << 12, 64), scaled(1U << 21, 1U << 19, 1U << 12)}) {
        for (const Memory memory : {Memory::device, Memory::pinned}) {
            auto shared = zeros<int>(size, memory);
            std::atomic<int> readers = 2;
            std::atomic<int> torn = 0;
            on_threads(5, [&](int thread) {
                const Stream stream = new_stream();
                std::vector<int> host(size, thread);
                if (thread < 2) {
                    for (u32 round = 0; round < scaled(40, 15, 4); ++round) {
                        must(copy(shared, host));
                        torn += is_uniform(host) ? 0 : 1;
                    }
                    --readers;
                    return;
                }
                // The limit lets a reader finish where writers could starve it.
                for (int round = 0; round < 200 && readers > 0; ++round) {
                    must(thread == 2   ? copy(host, shared)
                         : thread == 3 ? fill(shared, round)
                                       : fill(stream, shared, -round));
                    must(stream.wait());
                }
            });
            CHECK_MESSAGE(torn.load() == 0, size, " elements of memory kind ",
                          static_cast<int>(memory));
            CHECK(is_uniform(contents(shared)));
        }
    }
}

/// Each way in which later work can keep a stream busy for as long as the host likes.
enum class Obstacle { callback, host_function, other_stream, spinning_kernel };

/// Keeps an obstacle in a stream, directly behind the work that `earlier` enqueues, until its own
/// end or a time limit.
class Obstruction {
public:
    Obstruction(Stream stream, Obstacle obstacle, const std::function<void()>& earlier)
        : stream_(std::move(stream)) {
        const std::span<int> flag = must(flag_.host_span());
        earlier();
        const auto block = [this] {
            entered_ = true;
            expired_ = !eventually(lifted_);
        };
        if (obstacle == Obstacle::callback) {
            must(stream_.then(block));
        } else if (obstacle == Obstacle::other_stream) {
            must(other_.then(block));
            must(stream_.wait_for(must(other_.record())));
        } else if (obstacle == Obstacle::host_function) {
            const auto answer = [block](u64, u32) {
                block();
                return u64{0};
            };
            must(launch<kernels::ask_host>(stream_, Threads{1}, answer, 1, answers_));
        } else {
            setter_ = std::async(std::launch::async, [block, flag] {
                block();
                std::atomic_ref(flag[0]).store(1);
            });
            must(launch<kernels::spin_until>(stream_, Threads{1}, flag_));
        }
        CHECK(eventually(entered_));
    }
    Obstruction(const Obstruction&) = delete;
    Obstruction& operator=(const Obstruction&) = delete;
    ~Obstruction() {
        lifted_ = true;
        CHECK(stream_.wait().has_value());
    }

    /// False once the time limit has removed the obstacle.
    [[nodiscard]] bool stands() const { return !expired_; }

private:
    std::atomic<bool> entered_ = false;
    std::atomic<bool> lifted_ = false;
    std::atomic<bool> expired_ = false;
    Stream stream_;
    Stream other_ = new_stream();
    Buffer<u64> answers_ = zeros<u64>(1);
    Buffer<int> flag_ = zeros<int>(1, Memory::pinned);
    std::future<void> setter_;
};

/// For each obstacle: calls `write`, puts the obstacle behind it, and expects `read` to return.
void check_passes_obstacles(const std::function<void(const Stream&)>& write,
                            const std::function<void()>& read) {
    if (skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait")) {
        return;
    }
    const Stream stream = new_stream();
    // A driver may wait for running kernels when a call first loads code or pins memory.
    write(stream);
    read();
    for (const Obstacle obstacle : {Obstacle::callback, Obstacle::host_function,
                                    Obstacle::other_stream, Obstacle::spinning_kernel}) {
        INFO("obstacle ", static_cast<int>(obstacle));
        const Obstruction obstruction(stream, obstacle, [&] { write(stream); });
        read();
        REQUIRE(obstruction.stands());
    }
}

TEST_CASE("order: a download waits for the writers, and not for their stream's later work") {
    auto launched = zeros<int>(16);
    auto filled = zeros<int>(16, Memory::pinned);
    int round = 0;
    check_passes_obstacles(
        [&](const Stream& stream) {
            must(launch<kernels::iota>(stream, Threads{16}, launched, ++round));
            must(fill(stream, filled, round));
        },
        [&] {
            CHECK(contents(launched) == sequence(16, round));
            CHECK(must(filled.host_span()).back() == round);
        });
}

TEST_CASE("order: an event or a future does not wait for its stream's later work") {
    auto out = zeros<int>(16);
    std::optional<Event> event;
    std::optional<Future> future;
    check_passes_obstacles(
        [&](const Stream& stream) {
            must(launch<kernels::iota>(stream, Threads{16}, out, 0));
            event = must(stream.record());
            future = must(stream.future());
        },
        [&] {
            must(event->wait());
            CHECK(must(event->is_done()));
            must(future->get());
        });
}

TEST_CASE("order: another stream waits for the writers, and not for their stream's later work") {
    const Stream reader = new_stream();
    auto written = zeros<int>(16);
    auto seen = zeros<int>(16);
    int round = 0;
    check_passes_obstacles([&](const Stream& stream) { must(fill(stream, written, ++round)); },
                           [&] {
                               must(copy(reader, written, seen));
                               must(reader.wait());
                               CHECK(contents(seen) == std::vector<int>(16, round));
                           });
}

TEST_CASE("order: any number of disjoint views do not conflict, and each still orders its own") {
    if (skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait")) {
        return;
    }
    constexpr std::size_t pending = 200;
    const Stream held = new_stream();
    const Stream other = new_stream();
    auto values = zeros<int>(2 * pending);
    const auto element = [&](std::size_t at) { return must(values.view(at, 1)); };
    must(launch<kernels::increment<int>>(other, Threads{1}, element(0), 0));
    must(fill(held, element(0), 0));
    CHECK(contents(element(0))[0] == 0);

    Gate gate(held);
    for (std::size_t i = 0; i < pending; ++i) {
        must(fill(held, element(2 * i), 10));
    }
    must(launch<kernels::increment<int>>(other, Threads{1}, element(21), 1));
    must(other.wait());
    CHECK(contents(element(21))[0] == 1);
    CHECK(!must(held.is_done()));
    must(launch<kernels::increment<int>>(other, Threads{1}, element(20), 1));
    gate.open();
    must(held.wait());
    CHECK(contents(must(values.view(18, 5))) == std::vector{10, 0, 11, 1, 10});
}

} // namespace
} // namespace conformance
