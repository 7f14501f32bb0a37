// Whether the emulator executes what a compiler emits, and says so when it cannot.
#include "arithmetic.hpp"
#include "support.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <random>

namespace accel::testing {
namespace {

Shape one_block(std::size_t threads, std::size_t shared_bytes = 0) {
    return {Grid{1}, Block{threads}, shared_bytes};
}

template <class T>
bool identical(T a, T b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

TEST_CASE("every thread of a three-dimensional launch gets its parameters") {
    on_every_image([](const Module& module) {
        struct Line {
            char slope;
            long long intercept;
        };
        auto out = zeros<long long>(12 * 60);
        const auto kernel = module.kernel<void(short, Line, long long*)>("number_threads").value();
        kernel.run(Shape{Grid{2, 3, 2}, Block{5, 4, 3}}, short{-2}, Line{3, 1LL << 40}, out)
            .value();
        for (long long i = 0; const long long value : out.download().value()) {
            REQUIRE(value == (1LL << 40) - 6 * i++);
        }
    });
}

TEST_CASE("kernels recurse, call through relocated pointers and read globals") {
    on_every_image([](const Module& module) {
        const auto bias = module.global<unsigned>("bias").value();
        CHECK(bias.download().value()[0] == 5);
        fill(bias, 1000U).value();
        auto out = zeros<unsigned>(100);
        module.kernel<void(unsigned*)>("call").value().run(one_block(100), out).value();
        constexpr std::array<unsigned, 12> expected{0, 1, 4, 2, 8, 5, 12, 13, 16, 34, 20, 89};
        for (std::size_t i = 0; const unsigned value : out.download().value()) {
            REQUIRE(value == 1000 + expected[i++ % 12]);
        }
    });
}

TEST_CASE("waves pass a barrier over dynamic shared memory after others have ended") {
    on_every_image([](const Module& module) {
        std::vector<unsigned> expected(128);
        std::iota(expected.begin(), expected.end(), 0U);
        auto values = device().upload(expected).value();
        const auto kernel = module.kernel<void(unsigned*, unsigned)>("reverse").value();
        kernel.run(one_block(256, 512), values, 128U).value();
        std::ranges::reverse(expected);
        CHECK(values.download().value() == expected);
    });
}

TEST_CASE("values move between lanes and between indexed registers") {
    on_every_image([](const Module& module) {
        auto out = zeros<int>(32);
        module.kernel<void(int*)>("exchange_lanes").value().run(one_block(32), out).value();
        for (int i = 0; const int value : out.download().value()) {
            REQUIRE(value == (i ^ 5) + 100 * (i ^ 3) + 70000);
            ++i;
        }
        std::vector<int> counting(32);
        std::iota(counting.begin(), counting.end(), 0);
        copy(counting, out).value();
        const auto kernel =
            module.kernel<void(int*, unsigned, unsigned)>("index_registers").value();
        kernel.run(one_block(1), out, 5U, 4U).value();
        CHECK(out.download().value()[0] == 104);
    });
}

TEST_CASE("atomics work on floats and on shared memory") {
    on_every_image([](const Module& module) {
        auto total = zeros<float>(1);
        auto least = zeros<int>(1);
        const auto kernel = module.kernel<void(float*, int*)>("accumulate").value();
        kernel.run(Shape{Grid{2}, Block{100}}, total, least).value();
        CHECK(total.download().value()[0] == 200 * 50.0F);
        CHECK(least.download().value()[0] == -90);
    });
}

TEST_CASE("arithmetic matches the host at the ends of the range") {
    on_every_image([](const Module& module) {
        const std::vector edges{0.0,   -0.0,   1.0,   -3.0,    0.1,      1e-44,      3e-39,
                                2e-33, 7e20,   3e38,  5e-324,  -3e-310,  1e-300,     1e-150,
                                1e200, -1e308, 1e-38, 1.7e308, HUGE_VAL, double{NAN}};
        const std::size_t count = edges.size();
        auto results = zeros<Arithmetic>(count * count);
        const auto kernel = module.kernel<void(const double*, Arithmetic*)>("arithmetic").value();
        kernel.run(Shape{Grid{count}, Block{count}}, device().upload(edges).value(), results)
            .value();
        for (std::size_t i = 0; const Arithmetic& out : results.download().value()) {
            const double x = edges[i / count];
            const double y = edges[i++ % count];
            INFO("x = ", x, ", y = ", y);
            const Arithmetic expected = compute(x, y);
            CHECK(identical(out.quotient, expected.quotient));
            CHECK(identical(out.root, expected.root));
            CHECK(identical(out.scaled, expected.scaled));
            CHECK(identical(out.narrow_quotient, expected.narrow_quotient));
            CHECK(out.integer_quotient == expected.integer_quotient);
            CHECK(out.high_product == expected.high_product);
            CHECK(out.byte_difference == expected.byte_difference);
            CHECK(out.short_product == expected.short_product);
            CHECK(out.saturated_sum == expected.saturated_sum);
            CHECK(out.kind == expected.kind);
        }
    });
}

TEST_CASE("integer instructions match the host, on the vector unit and on the scalar one") {
    std::vector<Word> words{0,          1,          31,     32,         63,
                            64,         0xff,       0x8000, 0x7fffffff, 0x80000000,
                            0xffffffff, 1ULL << 32, ~0ULL,  ~0ULL >> 1, 1ULL << 63};
    std::generate_n(std::back_inserter(words), 9, std::mt19937_64(1));
    const std::size_t count = words.size();
    on_every_image([&](const Module& module) {
        for (const bool is_scalar : {false, true}) {
            CAPTURE(is_scalar);
            auto results = zeros<Integers>(count * count);
            const auto kernel = module.kernel<void(const Word*, Integers*)>(
                is_scalar ? "scalar_integers" : "vector_integers");
            const Shape shape = is_scalar ? Shape{Grid{count, count}, Block{1}}
                                          : Shape{Grid{1}, Block{count, count}};
            kernel.value().run(shape, device().upload(words).value(), results).value();
            for (std::size_t i = 0; const Integers& out : results.download().value()) {
                const Word a = words[i % count];
                const Word b = words[i++ / count];
                const Integers expected = compute_integers(a, b);
                const auto differs = std::ranges::mismatch(out.values, expected.values).in1;
                REQUIRE_MESSAGE(differs == std::end(out.values), "result ", differs - out.values,
                                " of ", a, " and ", b);
            }
        }
    });
}

TEST_CASE("a kernel waits for the host, and shares a counter and a word with it") {
    on_every_image([](const Module& module) {
        constexpr unsigned rounds = 200'000;
        auto flags = zeros<unsigned>(2, Memory::pinned);
        auto counter = zeros<std::uint64_t>(1, Memory::pinned);
        auto bytes = zeros<unsigned char>(4, Memory::pinned);
        const std::span flag = flags.host_span().value();
        const std::span count = counter.host_span().value();
        const std::span byte = bytes.host_span().value();
        const Stream stream = device().create_stream().value();
        using Signature = void(unsigned*, std::uint64_t*, unsigned char*, unsigned);
        const auto kernel = module.kernel<Signature>("contend").value();
        kernel.launch(stream, one_block(1), flags, counter, bytes, rounds).value();
        while (std::atomic_ref(flag[0]).load() == 0) {
            REQUIRE_FALSE(stream.is_done().value());
        }
        std::atomic_ref(flag[1]).store(1);

        std::uint64_t added = 0;
        for (; !stream.is_done().value(); ++added) {
            std::atomic_ref(count[0]).fetch_add(1);
            std::atomic_ref(byte[1]).fetch_add(1);
        }
        CHECK(count[0] == rounds + added);
        CHECK(byte[0] == rounds % 256);
        CHECK(byte[1] == added % 256);
    });
}

void check_last_words(const char* kernel, std::uint64_t argument, std::string_view part) {
    const std::string words = last_words_of(kernel, argument);
    CHECK_MESSAGE(contains(words, part), words);
}

TEST_CASE("an unknown instruction is an error that names it") {
    check_last_words("unknown", 0, "an instruction that the emulator lacks: s_sethalt");
}

TEST_CASE("a trap or a stray access ends the process with its cause") {
    check_last_words("trap", 0, "s_trap");
    check_last_words("overflow", 100'000, "of its stack");
    check_last_words("store_shared", 4096, "of shared memory");
    // This is the runtime's own report, so the fault has reached it.
    check_last_words("store", 0x123456000, "on address 0x123456000");
}

} // namespace
} // namespace accel::testing
