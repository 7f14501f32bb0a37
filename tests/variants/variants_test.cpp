// Which form a launch takes, and that each gives the same results and the same errors.
#include "code/image/manifest.hpp"
#include "forms.hpp"
#include "kernels.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

namespace variants {
namespace {

using accel::Block, accel::Grid, accel::Shape, accel::Threads;
using accel::detail::Fate;
using doctest::Contains;

template <class T = int>
accel::Buffer<T> counting(std::size_t count) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), T{});
    return device().upload(values).value();
}

template <class T>
std::vector<T> contents(const accel::Buffer<T>& buffer) {
    return buffer.download().value();
}

doctest::String message_of(const accel::Result<>& result) {
    return result ? "no error" : result.error().message().c_str();
}

/// The CPU has other forms, which ../cpu_variants tests.
void check_form(std::string_view kernel, const char* expected) {
    if (is_gpu()) {
        CHECK(doctest::String(last_form(kernel).c_str()) == Contains(expected));
    }
}

TEST_CASE("variants: the wide form has the general one's bits, for any number of threads") {
    std::vector<float> values(1030);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = std::sqrt(static_cast<float>(i));
    }
    const auto x = device().upload(values).value();
    auto general = device().allocate<float>(values.size()).value();
    accel::run<axpy>(device(), Shape{Grid{1, 103}, Block{10}}, 0.3F, x, x, general).value();
    check_form("axpy", "general form; not wide, as the launch has more than one dimension");
    for (const std::size_t count : {1U, 3U, 4U, 5U, 257U, 1023U, 1024U, 1027U}) {
        auto out = device().allocate<float>(values.size()).value();
        accel::run<axpy>(device(), Threads{count}, 0.3F, x, x, out).value();
        check_form("axpy", "wide form");
        std::vector<float> expected = contents(general);
        std::fill(expected.begin() + static_cast<std::ptrdiff_t>(count), expected.end(), 0);
        CHECK(contents(out) == expected);
    }
}

TEST_CASE("variants: an unaligned view takes the lean form, and a short one the general") {
    auto x = counting<float>(101);
    auto out = device().allocate<float>(100).value();
    accel::run<axpy>(device(), Threads{100}, 2.0F, x.view(1, 100).value(), x, out).value();
    check_form("axpy", "lean form; not wide, as a buffer is not aligned to 16 bytes");
    CHECK(contents(out)[99] == 299);

    const auto failed = accel::run<axpy>(device(), Threads{101}, 2.0F, x, x, out);
    check_form("axpy", "not lean, as the check at kernels.hpp:");
    CHECK(message_of(failed) == Contains("index 100 is out of range for size 100"));
}

TEST_CASE("variants: a kernel of raw pointers with a guard of its own is widened") {
    const auto from = counting(1000);
    for (const int count : {-5, 0, 510, 999}) {
        auto to = device().allocate<int>(1000).value();
        accel::run<guarded_copy>(device(), Shape{Grid{11}, Block{96}}, from, to, count).value();
        check_form("guarded_copy", "wide form");
        std::vector<int> expected = contents(from);
        std::fill(expected.begin() + std::max(count, 0), expected.end(), 0);
        CHECK(contents(to) == expected);
    }
}

TEST_CASE("variants: memory is constant only if nothing can write to it") {
    auto all = counting(192);
    auto second = device().allocate<int>(64).value();
    const auto part = [&](std::size_t offset) { return all.view(offset, 64).value(); };
    accel::run<write_then_read>(device(), Threads{64}, part(0), part(64), second).value();
    check_form("write_then_read", "wide form");
    CHECK(contents(second)[63] == 63);

    accel::run<write_then_read>(device(), Threads{64}, part(128), part(128), second).value();
    check_form("write_then_read",
               "lean form; not wide, as what it reads may overlap what it writes");
    CHECK(contents(second) == std::vector(64, 7));

    const auto pinned = device().allocate<int>(64, accel::Memory::pinned).value();
    accel::run<write_then_read>(device(), Threads{64}, pinned, part(64), second).value();
    check_form("write_then_read", "lean form; not wide, as the host can write");
}

TEST_CASE("variants: rows are joined, whatever the size of the image") {
    for (const auto& [rows, columns] : {std::pair(8U, 8U), {13U, 21U}, {31U, 5U}}) {
        const auto in = counting(std::size_t{rows} * columns);
        auto out = device().allocate<int>(in.size()).value();
        const Shape shape{Grid{(columns + 7) / 8, (rows + 2) / 3}, Block{8, 3}};
        accel::run<blur_columns>(device(), shape, in, out, rows, columns).value();
        check_form("blur_columns", "wide form");
        std::vector<int> expected = contents(in);
        std::for_each(expected.begin() + columns, expected.end() - columns, [](int& x) { x *= 3; });
        CHECK(contents(out) == expected);
    }
}

TEST_CASE("variants: a check that has left its loop reports the first bad index, and its line") {
    const auto x = counting(10);
    auto y = device().allocate<int>(2).value();
    const auto run = [&](const std::vector<int>& starts, const std::vector<int>& columns) {
        const auto result =
            accel::run<gather>(device(), Threads{2}, device().upload(starts).value(),
                               device().upload(columns).value(), x, y);
        check_form("gather", "lean form");
        return message_of(result);
    };
    const auto at = [](unsigned line, const std::string& text) {
        return Contains(("kernels.hpp:" + std::to_string(line) +
                         " in block (0, 0, 0), thread (1, 0, 0): " + text)
                            .c_str());
    };
    CHECK(run({0, 1, 7}, {9, 0, 1, 2, 3, 4, 9}) == "no error");
    CHECK(contents(y) == std::vector{9, 19});
    CHECK(run({0, 1, 7}, {9, 0, 1, 10, 3, 77, 9}) == at(gather_line, "index 10 is out"));
    CHECK(run({0, 1, 7}, {9, 0, 1, 2, 3, 4, -3}) == at(gather_line, "index -3 is out"));
    CHECK(run({0, 1, 8}, {9, 0, 1, 2, 3, 4, 9}) == at(gather_line - 1, "index 7 is out"));
    CHECK(run({0, -1, 3}, {9, 0, 1}) == at(gather_line - 1, "index -1 is out"));
}

TEST_CASE("variants: the manifest says what became of each check") {
    const accel::detail::KernelRecord& record = accel::detail::record<gather>();
    if (record.file->bundle == nullptr) {
        MESSAGE("skipped: this build has no GPU code");
        return;
    }
    const auto manifest = accel::detail::read_bundle(record.file->bundle).value().manifest;
    const auto entry = std::ranges::find_if(manifest.images[0].entries, [&](const auto& each) {
        return manifest.kernels[each.kernel].key == record.key;
    });
    const std::vector<accel::detail::CheckManifest> expected{
        {"kernels.hpp", gather_line - 2, Fate::removed},
        {"kernels.hpp", gather_line - 1, Fate::hoisted},
        {"kernels.hpp", gather_line, Fate::deferred},
        {"kernels.hpp", gather_line + 2, Fate::removed}};
    CHECK(entry->checks == expected);
}

TEST_CASE("variants: the checks of a tree in shared memory hold for a block that fits") {
    const auto in = counting(512);
    auto sums = device().allocate<int>(2).value();
    accel::run<sum_blocks>(device(), Shape{Grid{2}, Block{128}}, in, sums).value();
    check_form("sum_blocks", "lean form");
    CHECK(contents(sums) == std::vector{8128, 24512});
    const auto failed = accel::run<sum_blocks>(device(), Shape{Grid{1}, Block{129}}, in, sums);
    CHECK(message_of(failed) == Contains("index 128 is out of range for size 128"));
}

TEST_CASE("variants: indices whose parts depend on each other do not lose the lean form") {
    auto sums = device().allocate<int>(2).value();
    accel::run<related>(device(), Shape{Grid{2}, Block{16}}, counting(25), sums, 5).value();
    check_form("related", "lean form");
    CHECK(contents(sums) == std::vector{120 + 10, 180 + 15 + (15 + 16 + 17 + 18 + 24)});
}

TEST_CASE("variants: each of the joined threads makes its atomic operations") {
    auto total = device().allocate<int>(2).value();
    accel::run<count_all>(device(), Threads{103}, counting(103), total).value();
    check_form("count_all", "wide form");
    CHECK(contents(total) == std::vector{103, 5253});
}

TEST_CASE("variants: a check that the arguments keep from running need not hold") {
    auto values = counting(100);
    accel::run<maybe_add>(device(), Threads{32}, false, accel::Span<const int>(), values).value();
    check_form("maybe_add", "wide form");
    CHECK(contents(values)[99] == 100);
    const auto failed = accel::run<maybe_add>(device(), Threads{32}, true, counting(99), values);
    CHECK(message_of(failed) == Contains("index 99 is out of range for size 99"));
}

TEST_CASE("variants: an offset past 32 bits, or one that wraps, takes the general form") {
    auto bytes = device().allocate<std::uint8_t>(64).value();
    const auto failed = accel::run<far_apart>(device(), Threads{3}, bytes, std::uint64_t{1} << 63);
    CHECK(message_of(failed) == Contains("thread (1, 0, 0): index"));
    if (device().name().find("emulated") != std::string::npos || !is_gpu()) {
        MESSAGE("skipped: 4 GiB in one buffer take a real GPU");
        return;
    }
    constexpr std::uint64_t pitch = (std::uint64_t{1} << 31) + 8;
    auto large = device().allocate<std::uint8_t>(2 * pitch + 1).value();
    accel::run<far_apart>(device(), Threads{3}, large, pitch).value();
    check_form("far_apart", "general form; not lean, as an offset may not fit in 32 bits");
    CHECK(large.view(2 * pitch, 1).value().download().value()[0] == 1);
}

} // namespace
} // namespace variants
