// Streams, events, futures, callbacks and graphs.
#include "support.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

namespace conformance {
namespace {

Result<> launch_failure(const Stream& stream) {
    return launch<kernels::iota>(stream, Threads{1}, Buffer<int>(), 0);
}

TEST_CASE("stream: work runs in order, at every priority") {
    for (const Priority priority : {Priority::low, Priority::normal, Priority::high}) {
        const Stream stream = must(device().create_stream(priority));
        CHECK(stream.device() == device());
        auto values = zeros<int>(16);
        int expected = 0;
        for (int i = 0; i < 12; ++i) {
            must(launch<kernels::add>(stream, Threads{16}, values, values, values));
            must(launch<kernels::increment<int>>(stream, Threads{16}, values, i));
            expected = 2 * expected + i;
        }
        must(stream.wait());
        CHECK(contents(values) == std::vector<int>(16, expected));
    }
}

TEST_CASE("stream: queries see pending work, and other streams go on") {
    if (skipped(is_under_compute_sanitizer(), "compute-sanitizer makes each launch wait")) {
        return;
    }
    const Stream held = new_stream();
    const Stream other = new_stream();
    auto out = zeros<int>(8);
    auto beside = zeros<int>(8);
    for (const Stream& stream : {held, other}) {
        must(launch<kernels::iota>(stream, Threads{8}, out, 0));
        must(stream.wait());
    }
    CHECK(must(held.is_done()));
    Gate gate(held);
    must(launch<kernels::iota>(held, Threads{8}, out, 1));
    const Event event = must(held.record());
    const Future future = must(held.future());
    must(launch<kernels::iota>(other, Threads{8}, beside, 2));
    must(other.wait());
    CHECK(!must(held.is_done()));
    CHECK(!must(event.is_done()));
    CHECK(!future.is_ready());
    gate.open();
    must(future.get());
    must(held.wait());
    CHECK((must(held.is_done()) && must(event.is_done()) && future.is_ready()));
    CHECK(contents(out) == sequence(8, 1));
}

TEST_CASE("stream: conflicting uses of a buffer order themselves") {
    const Stream slow = new_stream();
    const Stream fast = new_stream();
    auto shared = zeros<int>(64);
    auto seen = zeros<int>(64);

    delay(slow);
    must(launch<kernels::iota>(slow, Threads{64}, shared, 1));
    must(copy(fast, shared, seen));
    CHECK_MESSAGE(contents(seen) == sequence(64, 1), "a read overtook a write");

    must(fill(seen, 0));
    delay(slow);
    must(copy(slow, shared, seen));
    must(fill(fast, shared, 0));
    CHECK_MESSAGE(contents(seen) == sequence(64, 1), "a write overtook a read");

    delay(slow);
    must(fill(slow, must(shared.view(0, 40)), 1));
    must(launch<kernels::iota>(fast, Threads{34}, must(shared.view(30, 34)), 2));
    must(device().wait());
    CHECK_MESSAGE(contents(must(shared.view(29, 35))) == sequence(35, 1),
                  "a write overtook a write");
}

TEST_CASE("stream: a kernel never sees what memory held for the kernel before it") {
    const Stream stream = new_stream();
    const Stream other = new_stream();
    auto pinned = zeros<int>(32, Memory::pinned);
    auto plain = zeros<int>(32);
    auto source = zeros<int>(32, Memory::pinned);
    const std::span<int> on_host = must(pinned.host_span());
    const int rounds = static_cast<int>(scaled(3000, 60, 12));
    auto sums = zeros<int>(32 * static_cast<std::size_t>(rounds));
    std::vector<int> expected;
    for (int round = 0; round < rounds; ++round) {
        const auto write = [on_host, round] { std::ranges::fill(on_host, round); };
        if (round % 2 == 0) {
            must(stream.wait());
            write();
        } else {
            must(stream.then(write));
        }
        const Stream& writer = round % 4 < 2 ? stream : other;
        if (round % 3 == 0) {
            must(fill(writer, plain, round));
        } else if (round % 3 == 1) {
            std::ranges::fill(must(source.host_span()), round);
            must(copy(writer, source, plain));
        } else {
            must(launch<kernels::increment<int>>(writer, Threads{32}, plain, 1));
        }
        must(launch<kernels::add>(stream, Threads{32}, pinned, plain,
                                  must(sums.view(expected.size(), 32))));
        expected.resize(expected.size() + 32, 2 * round);
    }
    CHECK(contents(sums) == expected);
}

TEST_CASE("stream: dropping it waits for its work") {
    std::atomic<bool> ran = false;
    {
        const Stream stream = new_stream();
        delay(stream);
        must(stream.then([&] { ran = true; }));
    }
    CHECK(ran);
}

TEST_CASE("event: it orders streams, of any device") {
    const Stream second = new_stream();
    for (const Device& owner : {device(), must(Device::open("cpu"))}) {
        const Stream first = must(owner.create_stream());
        std::atomic<int> step = 0;
        int seen = 0;
        delay(first);
        must(first.then([&] { step = 1; }));
        must(second.wait_for(must(first.record())));
        must(second.then([&] { seen = step; }));
        must(second.wait());
        CHECK(seen == 1);
    }
}

TEST_CASE("event: it measures time") {
    const Stream stream = new_stream();
    auto out = zeros<int>(1);
    const auto before = std::chrono::steady_clock::now();
    const Event start = must(stream.record());
    must(start.wait());
    delay(stream);
    must(launch<kernels::iota>(stream, Threads{1}, out, 0));
    const double seconds = must(must(stream.record()).seconds_since(start));
    const std::chrono::duration<double> around = std::chrono::steady_clock::now() - before;
    CHECK(seconds >= 0.035);
    CHECK(seconds <= around.count() + 0.005);
}

TEST_CASE("future: each carries the errors of its own work") {
    std::optional stream = new_stream();
    const Future before = must(stream->future());
    must(launch_failure(*stream));
    const Future failed = must(stream->future());
    must(launch<kernels::iota>(*stream, Threads{1}, zeros<int>(1), 0));
    const Future after = must(stream->future());
    must(after.get());
    refused(failed.get(), ErrorKind::panic, {"iota"});
    must(stream->wait());
    stream.reset();
    refused(failed.get(), ErrorKind::panic, {"iota"});
    must(before.get());
}

struct Detached {
    struct promise_type {
        Detached get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { std::terminate(); }
    };
};

struct Awaited {
    std::vector<int> values;
    Result<> failure = success();
    std::atomic<bool> done = false;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its arguments
Detached await_twice(Stream stream, View<int> out, std::shared_ptr<Awaited> awaited) {
    launch<kernels::iota>(stream, Threads{out.size()}, out, 4).value();
    const Future first = stream.future().value();
    if (const Result<> result = co_await first; result) {
        awaited->values = out.download().value();
    }
    launch_failure(stream).value();
    const Future second = stream.future().value();
    awaited->failure = co_await second;
    awaited->done = true;
}

TEST_CASE("future: a coroutine awaits it, and can use accel when it resumes") {
    const Stream stream = new_stream();
    auto out = zeros<int>(8);
    must(launch<kernels::iota>(stream, Threads{8}, out, 0));
    const auto awaited = std::make_shared<Awaited>();
    Gate gate(stream);
    await_twice(stream, out, awaited);
    CHECK(!awaited->done);
    gate.open();
    REQUIRE(eventually(awaited->done));
    CHECK(awaited->values == sequence(8, 4));
    refused(awaited->failure, ErrorKind::panic);
}

TEST_CASE("callback: it runs between the earlier and the later work") {
    const Stream stream = new_stream();
    auto pinned = zeros<int>(1, Memory::pinned);
    int& value = must(pinned.host_span())[0];
    for (int i = 0; i < 3; ++i) {
        must(launch<kernels::increment<int>>(stream, Threads{1}, pinned, 1));
        must(stream.then([&] { value *= 10; }));
    }
    must(stream.wait());
    CHECK(value == 1110);
}

TEST_CASE("callback: an exception or a call of accel is an error, and a drop is not") {
    const Stream stream = new_stream();
    must(stream.then([] { throw std::runtime_error("out of paper"); }));
    refused(stream.wait(), ErrorKind::callback, {"out of paper"});
    Result<> inside = success();
    must(stream.then([&, doomed = zeros<int>(100), last = std::optional(new_stream())]() mutable {
        doomed = {};
        last.reset();
        inside = stream.wait();
    }));
    must(stream.wait());
    invalid(inside);
}

TEST_CASE("graph: recording runs nothing, and each replay runs everything") {
    auto total = zeros<int>(32);
    auto snapshot = zeros<int>(32, Memory::pinned);
    auto step = zeros<int>(32);
    int callbacks = 0;
    const Graph graph = must(Graph::record(device(), [&](Stream& stream) -> Result<> {
        CHECK(stream.native_handle() == nullptr);
        ACCEL_TRY(fill(stream, step, 2));
        ACCEL_TRY(launch<kernels::increment<int>>(stream, Threads{32}, step, 1));
        ACCEL_TRY(stream.then([&] { ++callbacks; }));
        ACCEL_TRY(launch<kernels::add>(stream, Threads{32}, total, step, total));
        return copy(stream, total, snapshot);
    }));
    CHECK(contents(total) == std::vector<int>(32));
    CHECK(callbacks == 0);

    // The graph keeps what it uses, so the next buffer of this size is other memory.
    step = {};
    const auto bystander = zeros<int>(32);
    must(graph.run());
    const std::array streams{new_stream(), new_stream()};
    delay(streams[0]);
    for (std::size_t i = 0; i < 6; ++i) {
        must(graph.launch(streams[i % 2]));
    }
    CHECK(contents(snapshot) == std::vector<int>(32, 21));
    must(device().wait());
    CHECK(callbacks == 7);
    CHECK(contents(bystander) == std::vector<int>(32));
}

TEST_CASE("graph: in a long chain, as in a stream, each kernel sees what the last one wrote") {
    const u32 size = scaled(200'000, 2000, 100);
    const u32 steps = scaled(400, 40, 4);
    std::array values{must(device().upload(sequence(size + steps))), zeros<int>(size + steps)};
    auto ones = zeros<int>(size + steps);
    const auto chain = [&](Stream& stream) -> Result<> {
        ACCEL_TRY(fill(stream, ones, 1));
        for (u32 step = 0; step < steps; ++step) {
            const u32 count = size + steps - step - 1;
            ACCEL_TRY(auto shifted, values.at(step % 2).view(1, count));
            ACCEL_TRY(launch<kernels::add>(stream, Threads{count}, shifted, ones,
                                           values.at(1 - step % 2)));
        }
        return success();
    };
    const auto expected = sequence(size, static_cast<int>(2 * steps));
    must(must(Graph::record(device(), chain)).run());
    CHECK(contents(must(values[0].view(0, size))) == expected);

    must(copy(sequence(size + steps), values[0]));
    Stream stream = new_stream();
    must(chain(stream));
    CHECK(contents(must(values[0].view(0, size))) == expected);
}

TEST_CASE("graph: host calls work in it, and it can be dropped while it replays") {
    const Stream stream = new_stream();
    auto sums = zeros<u64>(4);
    {
        const Graph graph = must(Graph::record(device(), [&](Stream& recorder) {
            return launch<kernels::ask_host>(
                recorder, Threads{4}, [](u64 i, u32) { return i; }, 1, sums);
        }));
        delay(stream);
        must(graph.launch(stream));
        must(graph.launch(stream));
    }
    must(stream.wait());
    CHECK(contents(sums) == std::vector<u64>{0, 4, 4, 12});
}

TEST_CASE("graph: what cannot be recorded is an error") {
    auto buffer = zeros<int>(4);
    std::vector<int> host(4);
    invalid(Graph::record(device(), [](Stream& stream) { return stream.wait(); }));
    invalid(Graph::record(device(), [&](Stream& stream) { return copy(stream, buffer, host); }));
    refused(
        Graph::record(device(), [](Stream&) -> Result<> { return Error(ErrorKind::io, "mine"); }),
        ErrorKind::io, {"mine"});
    must(must(Graph::record(device(), [](Stream&) -> Result<> { return success(); })).run());
}

} // namespace
} // namespace conformance
