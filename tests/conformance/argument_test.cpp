// Arguments that compile but that a kernel cannot use: a value that does not fit its parameter, and
// memory that the device cannot reach.
#include "support.hpp"

#include "kernels/plain.hpp"
#include "kernels/services.hpp"

#include <cmath>
#include <limits>

namespace conformance {
namespace {

TEST_CASE("argument: an integer that would change is refused, with its position and value") {
    auto four = zeros<int>(4);
    const auto pass = [&](auto wide, auto narrow) {
        // The kernel takes a u64 and an int, and uses neither unless `wide` is 0.
        return run<kernels::fail_at>(device(), Threads{1}, wide, kernels::Failure::none, narrow,
                                     four);
    };
    invalid(pass(1, std::size_t{1} << 32), {"argument 3", "4294967296"});
    invalid(pass(1, 1U << 31), {"argument 3", "2147483648"});
    invalid(pass(1, std::int64_t{INT32_MIN} - 1), {"argument 3", "-2147483649"});
    must(pass(1, std::size_t{INT32_MAX}));
    must(pass(UINT64_MAX, std::int64_t{INT32_MIN}));

    const Stream stream = new_stream();
    invalid(launch<kernels::iota>(stream, Threads{4}, four, UINT64_MAX),
            {"argument 2", "18446744073709551615"});
    must(stream.wait());
    CHECK(contents(four) == std::vector<int>(4));
}

TEST_CASE("argument: a negative number wraps to an unsigned one, unless that loses bits") {
    auto out = zeros<u32>(1);
    must(run<kernels::store_word>(device(), Threads{1}, -1, out));
    CHECK(contents(out)[0] == UINT32_MAX);
    must(run<kernels::store_word>(device(), Threads{1}, std::int64_t{INT32_MIN}, out));
    CHECK(contents(out)[0] == 1U << 31);
    invalid(run<kernels::store_word>(device(), Threads{1}, std::int64_t{INT32_MIN} - 1, out),
            {"argument 1", "-2147483649"});
}

TEST_CASE("argument: any integer is a bool, and any byte is a char") {
    auto values = zeros<int>(2);
    auto out = zeros<double>(1);
    const kernels::Padded padded{0, 0, {}, values.span()};
    const auto byte = static_cast<unsigned char>(200);
    must(run<kernels::mix>(device(), Threads{1}, byte, padded, 256, 0, out));
    CHECK(contents(out)[0] == 1000 + static_cast<char>(byte));
    invalid(run<kernels::mix>(device(), Threads{1}, 300, padded, true, 0, out),
            {"argument 1", "300"});
}

TEST_CASE("argument: a finite number may be rounded, but not to infinity") {
    const auto one = must(device().upload(std::vector{1}));
    auto out = zeros<float>(1);
    const auto weigh = [&](double weight) {
        return run<kernels::weigh_corners>(device(), Threads{1},
                                           Span2D<const int>(one.span(), 1, 1),
                                           Span3D<const int>(one.span(), 1, 1, 1), weight, out);
    };
    invalid(weigh(1e300), {"argument 3"});
    invalid(weigh(-1e39), {"argument 3"});
    must(weigh(0.1));
    CHECK(contents(out)[0] == 0.2F);
    must(weigh(std::numeric_limits<double>::infinity()));
    CHECK(std::isinf(contents(out)[0]));
    must(weigh(std::numeric_limits<double>::quiet_NaN()));
    CHECK(std::isnan(contents(out)[0]));
}

TEST_CASE("argument: plain host memory is refused where the device cannot reach it") {
    std::vector<int> host{3};
    const Span<const int> on_host(host.data(), 1);
    const auto one = must(device().upload(std::vector{1}));
    auto out = zeros<int>(1);
    auto weighed = zeros<float>(1);

    const Result<> first = run<kernels::add>(device(), Threads{1}, on_host, one, out);
    // Some real GPUs can read the host's pageable memory.
    const bool reaches = machine() == Machine::cpu || (machine() == Machine::gpu && first);
    const auto check = [&](const Result<>& result, const char* position,
                           Place place = Place::here()) {
        if (reaches) {
            must(result, place);
        } else {
            invalid(result, {position, "host memory"}, place);
        }
    };
    check(first, "argument 1");
    check(run<kernels::add>(device(), Threads{1}, one, std::span<const int>(host), out),
          "argument 2");
    CHECK(contents(out)[0] == (reaches ? 4 : 0));
    check(run<kernels::weigh_corners>(device(), Threads{1}, Span2D<const int>(on_host, 1, 1),
                                      Span3D<const int>(one.span(), 1, 1, 1), 1.0F, weighed),
          "argument 1");
    check(run<kernels::weigh_corners>(device(), Threads{1}, Span2D<const int>(one.span(), 1, 1),
                                      Span3D<const int>(on_host, 1, 1, 1), 1.0F, weighed),
          "argument 2");
    check(run<kernels::add>(device(), Threads{1}, one, one, host.data()), "argument 3");
    CHECK(host[0] == (reaches ? 2 : 3));
}

TEST_CASE("argument: a raw address of any kind of buffer, or an empty span, is accepted") {
    for (const Memory memory : memory_kinds()) {
        auto values = must(device().upload(sequence(8), memory));
        const Span<const int> last = values.span().subspan(4, 4);
        must(run<kernels::add>(device(), Threads{4}, last, std::span(last.data(), 4),
                               values.data()));
        CHECK(contents(values) == std::vector{8, 10, 12, 14, 4, 5, 6, 7});
    }
    std::vector<int> host(4);
    must(run<kernels::stride>(device(), Threads{1}, Span<int>(host.data(), std::size_t{0})));
}

TEST_CASE("argument: a pointer that is not followed may be a buffer's end, or a token") {
    auto count = zeros<std::ptrdiff_t>(1);
    for (const Memory memory : memory_kinds()) {
        // The pool adds no slack to this size.
        constexpr std::ptrdiff_t size = 1 << 19;
        auto values = must(device().allocate<int>(size, uninitialized, memory));
        must(run<kernels::distance>(device(), Threads{1}, values.data(), values.data() + size,
                                    count));
        CHECK(contents(count)[0] == size);
    }
    must(run<kernels::distance>(device(), Threads{1}, reinterpret_cast<const int*>(16),
                                reinterpret_cast<const int*>(28), count));
    CHECK(contents(count)[0] == 3);
}

} // namespace
} // namespace conformance
