#include "support.hpp"

#include "kernels/services.hpp"

#include <fmt/format.h>

namespace conformance {
namespace {

std::vector<kernels::Sample> random_samples(u64 seed) {
    using Real = std::numeric_limits<double>;
    constexpr std::array edges{0.0,  -0.0, Real::infinity(), -Real::infinity(), Real::quiet_NaN(),
                               1e16, 0.1,  Real::max(),      Real::denorm_min()};
    constexpr std::string_view letters = "abcXYZ 019{}%\\\"";
    std::mt19937_64 random(seed);
    std::vector<kernels::Sample> samples(scaled(20'000, 1000, 24));
    for (std::size_t i = 0; i < samples.size(); ++i) {
        kernels::Sample& sample = samples[i];
        const auto number = [&] {
            const auto bits = static_cast<long long>(random());
            return bits >> (random() % 64);
        };
        sample.wide = i == 0 ? INT64_MIN : number();
        sample.narrow = i == 0 ? INT32_MIN : static_cast<int>(number() >> 32);
        sample.real = i < edges.size() ? edges[i]
                      : i % 4 == 0     ? std::bit_cast<double>(random())
                                       : static_cast<double>(number()) / 1e6;
        sample.single = std::bit_cast<float>(static_cast<u32>(random()));
        sample.width = 1 + static_cast<int>(random() % 30);
        sample.precision = static_cast<int>(random() % 18);
        std::generate_n(sample.text, 1 + random() % 23,
                        [&] { return letters[random() % letters.size()]; });
    }
    return samples;
}

void check_same_lines(std::string_view printed, std::string_view expected) {
    auto got = lines_of(printed);
    auto wanted = lines_of(expected);
    std::sort(got.begin(), got.end());
    std::sort(wanted.begin(), wanted.end());
    const auto [one, other] = std::mismatch(got.begin(), got.end(), wanted.begin(), wanted.end());
    CHECK((one != got.end() ? *one : "no more") == (other != wanted.end() ? *other : "no more"));
    CHECK(got.size() == wanted.size());
}

TEST_CASE("print: random values equal the host's {fmt}") {
    const auto samples = random_samples(1);
    std::string expected;
    for (const auto& sample : samples) {
        expected += fmt::format(CONFORMANCE_INTEGERS(sample));
        expected += fmt::format(CONFORMANCE_REALS(sample));
    }
    const Capture capture;
    must(run<kernels::print_samples>(device(), Threads{samples.size()},
                                     must(device().upload(samples))));
    check_same_lines(capture.text, expected);
}

// On a GPU, lanes also diverge here in the middle of long messages, while the ring is full.
TEST_CASE("print: printf of random values equals the host's snprintf") {
    const auto samples = random_samples(2);
    std::string expected;
    for (const auto& sample : samples) {
        char line[2048];
        REQUIRE(std::snprintf(line, sizeof line, CONFORMANCE_C_INTEGERS(sample)) < 2048);
        expected += line;
        REQUIRE(std::snprintf(line, sizeof line, CONFORMANCE_C_REALS(sample)) < 2048);
        expected += line;
    }
    const Capture capture;
    must(run<kernels::printf_samples>(device(), Threads{samples.size()},
                                      must(device().upload(samples))));
    check_same_lines(capture.text, expected);
}

TEST_CASE("print: every kind of value") {
    const Capture capture;
    must(run<kernels::print_types>(device(), Shape{Grid{1}, Block{1}},
                                   must(device().upload(sequence(3, 9))), nullptr));
    CHECK(capture.text == "true x view {}\n"
                          "0xbeef0 (null)\n"
                          "2 1.5\n"
                          "(1.5-2i)\n"
                          "(1, 1, 1)\n"
                          "[9, 10, 11] [0x9, 0xa, 0xb]\n"
                          "[0.5, 2.0]\n"
                          "(1, 2.5) optional(3)\n"
                          "   <1|2> <-3|4>\n"
                          "\n"
                          "puts\n"
                          "c0xbeef0\n"
                          "unfinished");
}

TEST_CASE("print: an argument stays text, at any length") {
    const std::string pattern = "{} {0} }{ %s %n %d%% \xc3\xa9 ";
    for (const u32 length : {0U, 1U, 8U, 103U, 120U, 121U, scaled(300'000, 300'000, 2000)}) {
        std::string text;
        while (text.size() < length) {
            text += pattern;
        }
        text.resize(length);
        const Capture capture;
        must(run<kernels::echo>(device(), Threads{1},
                                must(device().upload(std::span(text.c_str(), length + 1)))));
        const bool same = capture.text == fmt::format("{0}\n{0}|\n{0}\n", text);
        CHECK_MESSAGE(same, "length ", length);
    }
}

TEST_CASE("print: each thread of a large launch gets its line through") {
    const u32 threads = scaled(1U << 20, 1U << 15, 200);
    const Capture capture;
    must(run<kernels::print_lines>(device(), Threads{threads}, 1));
    check_lines(capture.text, threads, 1);
}

TEST_CASE("print: a full ring waits for a slow sink") {
    // Three lanes in a row take five of the ring's 1024 slots for a line each.
    const u32 threads = scaled(1024, 96, 3);
    const u32 lines = scaled(640, 640, 300);
    Capture capture;
    int calls = 0;
    std::atomic<int> inside = 0;
    bool orderly = true;
    capture.on_text = [&](std::string_view piece) {
        orderly = inside++ == 0 && piece.ends_with('\n') && orderly;
        std::this_thread::sleep_for(calls++ < 5 ? 40ms : 0ms);
        --inside;
    };
    must(run<kernels::print_lines>(device(), Threads{threads}, lines));
    CHECK(orderly);
    check_lines(capture.text, threads, lines);
}

TEST_CASE("print: text arrives while the kernel runs") {
    Capture capture;
    std::atomic<bool> seen = false;
    capture.on_text = [&](std::string_view) { seen = true; };
    const auto limit = std::chrono::steady_clock::now() + 20s;
    bool seen_in_time = false;
    must(run<kernels::print_and_poll>(device(), Threads{1}, [&] {
        seen_in_time = seen;
        return seen_in_time || std::chrono::steady_clock::now() > limit;
    }));
    CHECK(seen_in_time);
    CHECK(capture.text == "running\n");
}

TEST_CASE("print: every kind of wait delivers the text") {
    Capture capture;
    const Stream stream = new_stream();
    for (int kind = 0; kind < 4; ++kind) {
        capture.text.clear();
        must(launch<kernels::print_lines>(stream, Threads{5}, 2));
        must(kind == 0   ? stream.wait()
             : kind == 1 ? must(stream.record()).wait()
             : kind == 2 ? must(stream.future()).get()
                         : device().wait());
        check_lines(capture.text, 5, 2);
    }
}

TEST_CASE("print: a sink that throws fails the wait and hangs nothing") {
    Capture capture;
    capture.on_text = [](std::string_view) { throw std::runtime_error("the disk is full"); };
    refused(run<kernels::print_lines>(device(), Threads{3}, scaled(2000, 2000, 250)),
            ErrorKind::callback, {"the disk is full"});
    capture.on_text = nullptr;
    must(run<kernels::print_lines>(device(), Threads{4}, 1));
    check_lines(capture.text, 4, 1);
}

TEST_CASE("print: a sink may drop accel's objects but not use them") {
    Capture capture;
    auto doomed = zeros<int>(1000);
    Result<> inside = success();
    capture.on_text = [&](std::string_view) {
        doomed = {};
        inside = device().wait();
    };
    must(run<kernels::print_lines>(device(), Threads{1}, 1));
    invalid(inside);
}

} // namespace
} // namespace conformance
