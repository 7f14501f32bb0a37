#include "../support.hpp"

#include "kernels.hpp"

namespace conformance {
namespace {

/// The factors are small integers, so every device's sums are exact.
template <class T>
void check_tiles(bool is_transposed, unsigned offset) {
    std::mt19937 random(3);
    std::vector<T> a(2 * 512);
    std::vector<T> b(512);
    for (std::vector<T>* matrix : {&a, &b}) {
        std::ranges::generate(*matrix, [&] { return T(static_cast<int>(random() % 11) - 5); });
    }
    auto c = zeros<float>(2 * 256);
    auto narrow = zeros<T>(2 * 256 + offset);
    const Shape two_waves{Grid{1}, Block{2 * device().info().wave_size}};
    must(run<hardware::multiply_tiles<T>>(device(), two_waves, must(device().upload(a)),
                                          must(device().upload(b)), c, narrow, is_transposed,
                                          offset));
    std::vector<float> expected(c.size());
    const auto rounded = contents(narrow);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const std::size_t row = i / 16 % 16;
        const std::size_t column = i % 16;
        const T* const own = &a[i / 256 * 512];
        for (std::size_t k = 0; k < 32; ++k) {
            expected[i] += is_transposed ? own[k * 16 + row] * b[column * 32 + k]
                                         : own[row * 32 + k] * b[k * 16 + column];
        }
        REQUIRE(+rounded[offset + i] == +T(expected[i]));
        expected[i] += static_cast<float>(1000 * row + 100'000 * column);
    }
    CHECK(contents(c) == expected);
}

} // namespace

TEST_CASE("matrix tiles multiply in either layout, from any memory and at any alignment") {
    for (const bool is_transposed : {false, true}) {
        for (const unsigned offset : {0U, 1U}) {
            check_tiles<Half>(is_transposed, offset);
            check_tiles<BFloat16>(is_transposed, offset);
        }
    }
}

TEST_CASE("a matrix tile beyond its matrix, or a partial wave, is a panic") {
    const auto factors = zeros<Half>(1024);
    auto narrow = zeros<Half>(512);
    const auto multiply = [&](u32 threads, std::size_t rows) {
        auto c = zeros<float>(rows * 16);
        return run<hardware::multiply_tiles<Half>>(device(), Shape{Grid{1}, Block{threads}},
                                                   factors, factors, c, narrow, false, 0);
    };
    refused(multiply(device().info().wave_size, 15), ErrorKind::panic,
            {"kernels.hpp", "index 15 is out of range for size 15"});
    refused(multiply(40, 32), ErrorKind::panic, {"whole waves", "40 threads"});
}

} // namespace conformance
