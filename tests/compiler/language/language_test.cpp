// A kernel means on each device what the same C++ means on the host.
#include "fast_math.hpp"
#include "kernels.hpp"

#include <accel/accel.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

accel::Result<> blur(const accel::Device& device, accel::Buffer<int>& out);
accel::Result<> sharpen(const accel::Device& device, accel::Buffer<int>& out);

namespace language {
namespace {

using accel::Threads;

const accel::Device& device() {
    static const auto opened = accel::Device::open();
    if (!opened && opened.error().kind() == accel::ErrorKind::no_device) {
        std::printf("skipped: %s\n", opened.error().message().c_str());
        std::exit(77);
    }
    return opened.value();
}

/// The last argument of the kernel is a buffer that starts as `values`. Returns what it then holds.
template <auto F, class T, class Size, class... Arguments>
std::vector<T> after(const std::vector<T>& values, Size size, Arguments&&... arguments) {
    auto buffer = device().upload(values).value();
    accel::run<F>(device(), size, std::forward<Arguments>(arguments)..., buffer).value();
    return buffer.download().value();
}

template <class T>
accel::Buffer<T> buffer_of(const std::vector<T>& values) {
    return device().upload(values).value();
}

TEST_CASE("kernels with one name and line, in two libraries, are told apart by their folders") {
    auto out = buffer_of(std::vector{0});
    blur(device(), out).value();
    CHECK(out.download().value()[0] == 1);
    sharpen(device(), out).value();
    CHECK(out.download().value()[0] == 2);
}

TEST_CASE("kernels with one name and line, in one file, are told apart by their namespaces") {
    CHECK(after<left::write>(std::vector{0}, Threads{1}) == std::vector{1});
    CHECK(after<right::write>(std::vector{0}, Threads{1}) == std::vector{2});
}

TEST_CASE("a 64-bit number with many leading ones is divided whole") {
    const auto small = buffer_of(std::vector<std::uint8_t>{5});
    CHECK(after<divide>(std::vector<u64>(3), Threads{1}, small) ==
          std::vector<u64>{1844674407370955161, 610, static_cast<u64>((INT64_MIN + 5) / 5)});
}

TEST_CASE("each instance of a template has its own shared array") {
    CHECK(after<share_in_two_instances>(std::vector(3, 0), Threads{1}) == std::vector{1, 2, 1});
}

TEST_CASE("a wide value is loaded whole before it is stored over itself") {
    std::vector<u64> words(33);
    std::iota(words.begin(), words.end(), 1);
    auto buffer = buffer_of(words);
    accel::run<shift_wide_value>(device(), Threads{1}, buffer, 1).value();
    std::shift_right(words.begin(), words.end(), 1);
    CHECK(buffer.download().value() == words);
}

TEST_CASE("128-bit integers convert to and from floats, and round once") {
    std::vector<u128> values{0, 1, ~u128{0}, UINT64_MAX};
    for (const int top : {63, 64, 65, 100, 126, 127}) {
        // Halfway between two doubles, and between two floats, and then just past that.
        for (const int half : {53, 24}) {
            values.push_back(u128{1} << top | u128{1} << (top - half));
            values.push_back(values.back() + 2);
        }
    }
    const auto got = after<convert>(std::vector<Converted>(values.size()), Threads{values.size()},
                                    buffer_of(values));
    for (std::size_t i = 0; i < values.size(); ++i) {
        INFO("value ", i);
        const Converted expected = converted(values[i]);
        CHECK(got[i].from_unsigned == expected.from_unsigned);
        CHECK(got[i].from_signed == expected.from_signed);
        CHECK(got[i].as_float == expected.as_float);
        CHECK((got[i].back == expected.back && got[i].negative == expected.negative));
    }
}

TEST_CASE("a kernel's name need not be ASCII, and powi and modf work") {
    const auto got = after<größe>(std::vector<double>(4), Threads{1}, 2.5, 3);
    CHECK(got == std::vector<double>{15.625, 1 / 15.625F, 0.5, 2});
}

TEST_CASE("a constant table can point into itself") {
    CHECK(after<walk_ring>(std::vector{0}, Threads{1}, 5) == std::vector{622});
}

TEST_CASE("an argument of 8,000 bytes is indexed at run time") {
    Table table;
    std::iota(table.begin(), table.end(), 7);
    CHECK(after<look_up>(std::vector{1999, 0, 1024}, Threads{3}, table) ==
          std::vector{2006, 7, 1031});
}

TEST_CASE("a kernel has all 48 KiB of static shared memory") {
    const accel::Shape shape{accel::Grid{1}, accel::Block{64}};
    const auto got = after<fill_all_shared_memory>(std::vector<float>(64), shape);
    CHECK(got.front() == 12287);
    CHECK(got.back() == 12224);
}

TEST_CASE("every form of a kernel fuses the same multiplications") {
    // The square needs more bits than a float has, and the sum shows whether they were kept.
    const auto a = buffer_of(std::vector(32, 1 + 0x1p-13F));
    const auto c = buffer_of(std::vector(32, -1.0F));
    auto products = buffer_of(std::vector<float>(32));
    const accel::Shape shape{accel::Grid{1}, accel::Block{32}};
    const auto by_count = after<multiply_add>(std::vector<float>(32), Threads{32}, a, c, products);
    CHECK(by_count == after<multiply_add>(std::vector<float>(32), shape, a, c, products));
    CHECK(by_count[0] == doctest::Approx(0x1p-12).scale(0).epsilon(1e-3));
}

TEST_CASE("a value that only one lane sets can be passed to a function that shares it") {
    const unsigned lanes = device().info().wave_size;
    auto counter = buffer_of(std::vector{40});
    CHECK(after<take_one_ticket>(std::vector(lanes, 0), Threads{lanes}, counter) ==
          std::vector(lanes, 40));
    CHECK(counter.download().value() == std::vector{41});
}

TEST_CASE("functions of other sources have the kernel's position, heap and checks") {
    if (!LANGUAGE_HAS_GPU_CODE) {
        std::puts("skipped: without a GPU's code, they are host code and use the host's heap");
        return;
    }
    CHECK(after<call_elsewhere>(std::vector(3, 0), Threads{3}, 2) == std::vector{2005, 2015, 2025});
    auto out = buffer_of(std::vector{0});
    const auto result = accel::run<call_elsewhere>(device(), Threads{1}, 4, out);
    REQUIRE(!result);
    CHECK(result.error().message().find("further.cpp:7") != std::string::npos);
}

TEST_CASE("of a file's kernels, only one that can allocate gets a heap") {
    const auto has_heap = [] { return device().heap_usage().value().reserved != 0; };
    device().trim().value();
    after<walk_ring>(std::vector{0}, Threads{1}, 1);
    CHECK(has_heap() != LANGUAGE_HAS_GPU_CODE);

    // Its own code names no function that allocates.
    auto room = buffer_of(std::vector<Room>(1));
    accel::run<make_polygon>(device(), Threads{1}, room).value();
    device().trim().value();
    CHECK(after<count_corners>(std::vector{0}, Threads{1}, room) == std::vector{5});
    CHECK(has_heap());
}

TEST_CASE_TEMPLATE("math works under -ffast-math", T, float, double) {
    const T x = 1.625;
    const auto got = after<compute_fast<T>>(std::vector<std::array<T, 16>>(1), Threads{1}, x)[0];
    const auto expected = fast_results(x);
    for (std::size_t i = 0; i < got.size(); ++i) {
        INFO("function ", i);
        CHECK(got[i] == doctest::Approx(expected[i]).epsilon(1e-5));
    }
}

} // namespace
} // namespace language
