// Which calls return a failure, as docs/guarantees.md states it. Each test ends with a wait on the
// device, which shows that no failure is left over.
#include "error_rule.hpp"

#include "kernels/plain.hpp"

namespace conformance {
namespace {

/// The numbers of the panics that the call returns, sorted, when it is repeated until it succeeds.
std::vector<int> all_told_by(const std::function<Result<>()>& call) {
    std::vector<int> numbers;
    for (Result<> result = call(); !result && numbers.size() < 100; result = call()) {
        const std::string& message = result.error().message();
        REQUIRE_MESSAGE(message.find("bad ") != std::string::npos, message);
        numbers.push_back(std::stoi(message.substr(message.find("bad ") + 4)));
    }
    std::ranges::sort(numbers);
    return numbers;
}

TEST_CASE("error rule: a download returns the panic, and the next one the partial data") {
    const Stream stream = new_stream();
    auto out = zeros<int>(128);
    // The last thread panics, and the first wave goes on to write.
    must(launch<kernels::print_then_panic>(stream, Shape{Grid{1}, Block{128}}, 0, 127, out));
    refused(out.download(), ErrorKind::panic, {"victim 127"});
    const auto partial = contents(out);
    CHECK((partial.front() == 1 && partial.back() == 0));
    must(stream.wait());
    must(device().wait());
}

TEST_CASE("error rule: every way to depend on a failed kernel's output returns its panic, once") {
    const Stream failing = new_stream();
    const Stream other = new_stream();
    auto elsewhere = must(must(Device::open("cpu")).allocate<int>(4));
    std::vector<int> host(4);
    for (const Memory memory : memory_kinds()) {
        auto data = must(device().upload(sequence(4), memory));
        auto out = zeros<int>(4);
        const auto add = [&](const Stream& stream) {
            return launch<kernels::add>(stream, Threads{4}, data, data, out);
        };
        const Graph graph = must(Graph::record(device(), add));
        std::vector<std::function<Result<>()>> readers{
            [&] { return without_value(data.download()); },
            [&] { return without_value(must(data.view(3, 1)).download()); },
            [&] { return copy(data, host); },
            [&] { return copy(other, data, host); },
            [&] { return copy(failing, data, host); },
            [&] { return copy(data, {}, host, {.row_pitch = 2}, {.width = 1, .height = 2}); },
            [&] { return copy(data, out); },
            [&] { return copy(data, elsewhere); },
            [&] { return without_value(device().upload(data)); },
            [&] { return run<kernels::add>(device(), Threads{4}, data, data, out); },
            [&] { return run<kernels::iota>(device(), Threads{4}, data, 0); },
            [&] {
                must(add(other));
                return other.wait();
            },
            [&] {
                must(add(other));
                return must(other.future()).get();
            },
            [&] {
                must(copy(other, data, out));
                return other.wait();
            },
            [&] { return graph.run(); },
        };
        if (memory != Memory::device) {
            readers.emplace_back([&] { return without_value(data.host_span()); });
        }
        for (int number = 0; const auto& read : readers) {
            INFO("reader ", number, " of memory kind ", static_cast<int>(memory));
            must(spoil(failing, number, data));
            told(read(), number++);
            must(read());
            must(failing.wait());
        }
        CHECK(contents(data) == sequence(4));
    }
    must(device().wait());
}

TEST_CASE("error rule: a blocking copy that returns a failure copies nothing") {
    const Stream stream = new_stream();
    auto data = must(device().upload(sequence(4, 1)));
    auto out = zeros<int>(4);
    std::vector<int> host(4);
    must(spoil(stream, 1, data));
    told(copy(data, host), 1);
    must(spoil(stream, 2, data));
    told(copy(data, out), 2);
    CHECK(host == std::vector<int>(4));
    CHECK(contents(out) == std::vector<int>(4));
    must(device().wait());
}

TEST_CASE("error rule: a failure follows the data through kernels, copies and streams") {
    // The failed work is still pending, or has ended, or its stream and its buffer are gone.
    for (const int age : {0, 1, 2}) {
        INFO("age ", age);
        std::optional failing = new_stream();
        const Stream second = new_stream();
        const Stream third = new_stream();
        auto source = zeros<int>(4);
        auto sums = zeros<int>(4);
        auto copied = zeros<int>(4);
        delay(*failing);
        must(spoil(*failing, age, source));
        if (age > 0) {
            must(must(failing->record()).wait());
        }
        must(launch<kernels::add>(second, Threads{4}, source, source, sums));
        if (age > 1) {
            failing.reset();
            source = {};
        }
        must(copy(third, sums, copied));
        told(copied.download(), age);
        must(second.wait());
        must(third.wait());
    }
    must(device().wait());
}

TEST_CASE("error rule: no amount of later work hides a failure") {
    const Stream stream = new_stream();
    auto data = zeros<int>(4);
    auto busy = zeros<int>(4);
    must(spoil(stream, 1, data));
    for (int i = 0; i < 300; ++i) {
        must(fill(stream, busy, i));
    }
    must(must(stream.record()).wait());
    told(data.download(), 1);
    must(device().wait());
}

TEST_CASE("error rule: data that does not derive from failed work is unaffected") {
    const Stream stream = new_stream();
    auto input = zeros<int>(4);
    auto halves = zeros<int>(8);
    auto later = zeros<int>(4);
    must(launch<kernels::add>(stream, Threads{5}, input, input, must(halves.view(0, 4))));
    must(launch<kernels::iota>(stream, Threads{4}, later, 1));
    CHECK(contents(later) == sequence(4, 1));
    CHECK(contents(input) == std::vector<int>(4));
    CHECK(contents(must(halves.view(4, 4))) == std::vector<int>(4));
    must(run<kernels::add>(device(), Threads{4}, input, later, later));
    refused(halves.download(), ErrorKind::panic, {"index 4"});
    must(device().wait());
}

TEST_CASE("error rule: what overwrites a range clears it, and the stream still tells") {
    const Stream stream = new_stream();
    const Stream other = new_stream();
    const auto clean = must(device().upload(std::vector{7, 7}));
    const std::function<Result<>(const View<int>&)> writers[] = {
        [&](const View<int>& to) { return fill(stream, to, 7); },
        [&](const View<int>& to) { return fill(other, to, 7); },
        [&](const View<int>& to) { return fill(to, 7); },
        [&](const View<int>& to) { return copy(other, clean, to); },
        [&](const View<int>& to) { return copy(other, std::vector{7, 7}, to); },
    };
    for (const auto& overwrite : writers) {
        INFO("writer ", &overwrite - writers);
        auto data = zeros<int>(6);
        const auto middle = must(data.view(2, 2));
        must(spoil(stream, 1, middle));
        must(overwrite(middle));
        CHECK(contents(data) == std::vector{0, 0, 7, 7, 0, 0});
        told(stream.wait(), 1);

        must(spoil(stream, 2, data));
        must(overwrite(middle));
        CHECK(contents(middle) == std::vector{7, 7});
        told(must(data.view(4, 2)).download(), 2);
    }
    must(device().wait());
}

TEST_CASE("error rule: a new buffer does not inherit the failure of its memory's last owner") {
    const Stream stream = new_stream();
    must(spoil(stream, 1, zeros<int>(77)));
    auto reused = must(stream.allocate<int>(77, uninitialized));
    must(launch<kernels::iota>(stream, Threads{77}, reused, 0));
    CHECK(contents(reused) == sequence(77));
    told(stream.wait(), 1);
    must(device().wait());
}

TEST_CASE("error rule: events and queries neither return a failure nor pass it on") {
    const Stream failing = new_stream();
    const Stream other = new_stream();
    must(spoil(failing, 1));
    const Event event = must(failing.record());
    must(other.wait_for(event));
    must(other.wait());
    must(event.wait());
    CHECK(must(event.is_done()));
    must(failing.is_done());
    told(failing.wait(), 1);
    must(device().wait());
}

TEST_CASE("error rule: all outputs of a graph's replay derive from all its inputs") {
    const Stream stream = new_stream();
    auto input = zeros<int>(4);
    auto copied = zeros<int>(4);
    auto counted = zeros<int>(4);
    const Graph graph = must(Graph::record(device(), [&](Stream& recording) -> Result<> {
        ACCEL_TRY(copy(recording, input, copied));
        return launch<kernels::iota>(recording, Threads{4}, counted, 0);
    }));
    must(spoil(stream, 1, input));
    must(graph.launch(stream));
    told(counted.download(), 1);

    const Graph failing = must(
        Graph::record(device(), [&](Stream& recording) { return spoil(recording, 2, input); }));
    for (int replay = 0; replay < 2; ++replay) {
        must(failing.launch(stream));
        told(input.download(), 2);
    }
    must(device().wait());
}

TEST_CASE("error rule: the exception of a host function is a failure of its kernel") {
    const Stream stream = new_stream();
    auto sums = zeros<u64>(1);
    must(launch<kernels::ask_host>(
        stream, Threads{1}, [](u64, u32) -> u64 { throw std::runtime_error("no answer"); }, 1,
        sums));
    refused(sums.download(), ErrorKind::callback, {"no answer"});
    must(device().wait());
}

TEST_CASE("error rule: the device's wait returns one stream's failure, and leaves the others") {
    const std::array streams{new_stream(), new_stream(), new_stream()};
    const auto spoil_each = [&] {
        for (int number = 0; const Stream& stream : streams) {
            must(spoil(stream, number++));
        }
    };
    spoil_each();
    CHECK(all_told_by(wait_on_device) == sequence(3));

    spoil_each();
    refused(device().wait(), ErrorKind::panic);
    CHECK(std::ranges::count_if(streams, [](const Stream& stream) { return !stream.wait(); }) == 2);

    for (int number = 0; number < 3; ++number) {
        must(spoil(new_stream(), number));
    }
    CHECK(all_told_by(wait_on_device) == sequence(3));
}

TEST_CASE("error rule: a call returns the earliest failure that it meets, and counts the rest") {
    const Stream stream = new_stream();
    for (int number = 1; number <= 24; ++number) {
        must(spoil(stream, number));
    }
    const Result<> result = stream.wait();
    told(result, 1);
    refused(result, ErrorKind::panic, {"23"});
    must(stream.wait());

    auto first = zeros<int>(4);
    auto second = zeros<int>(4);
    must(spoil(stream, 1, first));
    must(spoil(stream, 2, second));
    told(second.download(), 2);
    told(stream.wait(), 1);
    must(device().wait());
}

TEST_CASE("error rule: a stream's own failure comes first, and then each that it inherits") {
    const std::array sources{new_stream(), new_stream()};
    const Stream stream = new_stream();
    auto a = zeros<int>(4);
    auto b = zeros<int>(4);
    must(spoil(sources[0], 1, a));
    must(spoil(sources[1], 2, b));
    must(launch<kernels::add>(stream, Threads{4}, a, b, b));
    must(spoil(stream, 3));
    told(stream.wait(), 3);
    CHECK(all_told_by([&] { return stream.wait(); }) == std::vector{1, 2});

    must(spoil(stream, 4, a));
    told(run<kernels::fail_at>(device(), Threads{1}, 0, kernels::Failure::panic, 5, a), 5);
    told(a.download(), 4);
    must(device().wait());
}

TEST_CASE("error rule: a future gives its own work's outcome, whoever has been told") {
    const Stream stream = new_stream();
    auto data = zeros<int>(4);
    must(spoil(stream, 1, data));
    const Future future = must(stream.future());
    told(data.download(), 1);
    told(future.get(), 1);
    told(future.get(), 1);
    must(device().wait());
}

} // namespace
} // namespace conformance
