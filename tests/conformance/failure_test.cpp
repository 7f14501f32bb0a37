// Panics and host calls.
#include "support.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

namespace conformance {
namespace {

using kernels::Failure;

void check_device_works() {
    auto out = zeros<int>(70);
    must(run<kernels::iota>(device(), Threads{70}, out, 5));
    CHECK(contents(out) == sequence(70, 5));
}

/// Thread (3, 1, 0) of block (1, 0, 0) fails.
Result<> fail_one(Failure how) {
    auto four = zeros<int>(4);
    auto result = run<kernels::fail_at>(device(), Shape{Grid{2}, Block{8, 2}}, 27, how, 9, four);
    CHECK(contents(four) == std::vector<int>(4));
    return result;
}

TEST_CASE("failure: each kind gives its message, place, kernel, block and thread") {
    const auto check = [](Failure how, Words words, Place place = Place::here()) {
        const auto result = fail_one(how);
        refused(result, ErrorKind::panic, words, place);
        refused(result, ErrorKind::panic,
                {device().info().id, "fail_at", "block (1, 0, 0)", "thread (3, 1, 0)"}, place);
        must(fail_one(Failure::none), place);
    };
    const std::string file = "services.hpp:";
    check(Failure::panic,
          {"bad 9 and 2.5 in {braces}", file + std::to_string(kernels::panic_line)});
    check(Failure::index, {"index 9", "size 4", file + std::to_string(kernels::index_line)});
    check(Failure::subspan, {"11", "size 4", file});
    check(Failure::assertion, {"how != Failure::assertion", file});
    check(Failure::explained, {"how != Failure::explained", "nine is 9", file});
    check(Failure::equal, {"left: 9", "right: 123", file});
    check(Failure::unequal, {"nine * 11 !=", "left: 99", "right: 99", file});
    check(Failure::c_assert, {"how != Failure::c_assert", file});
    check(Failure::array_at, {"array::at"});
    check(Failure::optional, {});
    check(Failure::abort, {"abort"});
    check_device_works();
}

TEST_CASE("failure: value() throws the message") {
    const auto result = fail_one(Failure::panic);
    REQUIRE(!result);
    CHECK_THROWS_WITH_AS(result.value(), result.error().message().c_str(), std::exception);
}

TEST_CASE("failure: in host code a panic throws") {
    std::array<int, 4> four{};
    CHECK_THROWS_AS(kernels::fail(Failure::panic, 9, four), Exception);
    CHECK_THROWS_AS(kernels::fail(Failure::index, 9, four), Exception);
}

TEST_CASE("failure: every thread panics at once") {
    const u32 threads = scaled(1U << 20, 1U << 14, 200);
    auto passed = zeros<int>(threads);
    refused(run<kernels::print_then_panic>(device(), Threads{threads}, 0, 0, passed),
            ErrorKind::panic, {"victim "});
    CHECK(contents(passed) == std::vector<int>(threads));
    check_device_works();
}

TEST_CASE("failure: the other waves pass a barrier that a panicking thread never reaches") {
    auto passed = zeros<int>(128);
    refused(run<kernels::print_then_panic>(device(), Shape{Grid{1}, Block{128}}, 0, 127, passed),
            ErrorKind::panic, {"victim 127"});
    CHECK(contents(must(passed.view(0, 64))) == std::vector<int>(64, 1));
    CHECK(contents(passed).back() == 0);
}

TEST_CASE("failure: a full ring loses neither the panic nor the text before it") {
    Capture capture;
    capture.on_text = [first = true](std::string_view) mutable {
        std::this_thread::sleep_for(std::exchange(first, false) ? 100ms : 0ms);
    };
    const u32 lines = scaled(5000, 5000, 700);
    refused(run<kernels::print_then_panic>(device(), Threads{1}, lines, 0, zeros<int>(1)),
            ErrorKind::panic, {"victim 0"});
    check_lines(capture.text, 1, lines);
}

TEST_CASE("failure: a message too long to keep is cut short") {
    const std::string text = "the start " + std::string(6000, 'x');
    refused(run<kernels::panic_with>(device(), Threads{1}, must(device().upload(text))),
            ErrorKind::panic, {"the start xxx"});
}

TEST_CASE("failure: the first error comes once, from the stream that launched it") {
    const Stream failing = new_stream();
    const Stream healthy = new_stream();
    auto four = zeros<int>(4);
    auto out = zeros<int>(8);
    must(launch<kernels::fail_at>(failing, Threads{1}, 0, Failure::panic, 9, four));
    for (u32 i = 0; i < scaled(300, 300, 40); ++i) {
        must(launch<kernels::fail_at>(failing, Threads{1}, 0, Failure::index, 9, four));
    }
    must(launch<kernels::iota>(healthy, Threads{8}, out, 0));
    must(must(failing.record()).wait());
    must(healthy.wait());
    refused(failing.wait(), ErrorKind::panic, {"bad 9"});
    must(failing.wait());
    must(launch<kernels::iota>(failing, Threads{8}, out, 3));
    must(failing.wait());
    CHECK(contents(out) == sequence(8, 3));
}

TEST_CASE("failure: the error of a dropped stream comes from the device's wait") {
    must(launch<kernels::fail_at>(new_stream(), Threads{1}, 0, Failure::panic, 9, zeros<int>(4)));
    refused(device().wait(), ErrorKind::panic, {"bad 9"});
    must(device().wait());
}

TEST_CASE("host call: each thread gets its own answers") {
    // More threads than there are mailboxes.
    const u32 threads = scaled(8192, 1000, 300);
    auto sums = zeros<u64>(threads);
    u32 calls = 0;
    const auto answer = [&](u64 thread, u32 round) {
        ++calls;
        return thread << 32 | (round + 1);
    };
    must(run<kernels::ask_host>(device(), Threads{threads}, answer, 2, sums));
    CHECK(calls == threads / 2 * 5);
    const auto got = contents(sums);
    for (u64 i = 0; i < threads; ++i) {
        REQUIRE(got[i] == (i % 2 == 0 ? (2 * i << 32) + 3 : (3 * i << 32) + 6));
    }
}

TEST_CASE("host call: the largest values, no result, and a callable that only moves") {
    const Stream stream = new_stream();
    auto token = std::make_shared<u32>(64);
    std::string told;
    auto change = [token, unique = std::make_unique<u32>(10)](kernels::Page page) {
        page.front() += *token;
        page.back() *= *unique;
        return page;
    };
    delay(stream);
    must(launch<kernels::relay>(stream, Threads{1}, std::move(change),
                                [&](char letter, double x) { told = letter + std::to_string(x); }));
    must(stream.wait());
    CHECK(told == "A20.500000");
    CHECK(token.use_count() == 1);
}

TEST_CASE("host call: an exception becomes the launch's error") {
    const auto answer = [](u64 thread, u32) -> u64 {
        return thread == 70 ? throw std::runtime_error("no answer for 70") : 1;
    };
    auto sums = zeros<u64>(100);
    refused(run<kernels::ask_host>(device(), Threads{100}, answer, 1, sums), ErrorKind::callback,
            {"no answer for 70", "ask_host"});
    CHECK(contents(sums)[70] == 0);
    refused(run<kernels::ask_host>(
                device(), Threads{1}, [](u64, u32) -> u64 { throw 7; }, 1, sums),
            ErrorKind::callback);
    must(run<kernels::ask_host>(device(), Threads{8}, answer, 1, sums));
}

TEST_CASE("host call: objects can be dropped in it, and on a thread that it waits for") {
    auto mine = zeros<int>(1 << 20);
    auto pinned = zeros<int>(1000, Memory::pinned);
    auto theirs = zeros<int>(1 << 20);
    std::optional stream = new_stream();
    Result<> inside = success();
    const auto answer = [&](u64, u32) {
        mine = {};
        pinned = {};
        stream.reset();
        std::thread([&] { theirs = {}; }).join();
        inside = device().trim();
        return u64{42};
    };
    auto sums = zeros<u64>(1);
    must(run<kernels::ask_host>(device(), Threads{1}, answer, 1, sums));
    CHECK(contents(sums)[0] == 42);
    invalid(inside);
}

TEST_CASE("host call: calls are served while another thread frees memory") {
    auto sums = zeros<u64>(1);
    auto doomed = zeros<int>(1 << 20);
    const Stream stream = new_stream();
    const auto answer = [](u64, u32) {
        std::this_thread::sleep_for(1ms);
        return u64{1};
    };
    must(launch<kernels::ask_host>(stream, Threads{1}, answer, 50, sums));
    doomed = {};
    must(device().trim());
    must(stream.wait());
    CHECK(contents(sums)[0] == 50);
}

} // namespace
} // namespace conformance
