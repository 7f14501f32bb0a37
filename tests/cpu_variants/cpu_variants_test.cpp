// A kernel's variant for the CPU gives what its general form gives, and fails as that does.
#include "kernels.hpp"
#include "random_kernels.hpp"

#include <accel/accel.hpp>

#include <doctest/doctest.h>

#include <numeric>
#include <optional>

namespace cpu_variants {
namespace {

using accel::Block, accel::Grid, accel::Shape, accel::Threads;
using Numbers = std::vector<unsigned>;

constexpr std::size_t elements = 5000;

const accel::Device& device() {
    static const accel::Device opened = accel::Device::open("cpu").value();
    if (!__builtin_cpu_supports("avx2") || std::getenv("ACCEL_VARIANTS") != nullptr) {
        std::puts("skipped: the processor lacks AVX2, or ACCEL_VARIANTS is set");
        std::exit(77);
    }
    return opened;
}

struct Size {
    std::size_t threads;
    /// Without it, the launch is one of Threads.
    std::optional<Shape> shape;
};

Size blocks(Grid grid, Block block) {
    return {grid.x * grid.y * grid.z * block.x * block.y * block.z, Shape{grid, block, 16}};
}

const std::vector<Size> rows{blocks({3}, {64}), blocks({2}, {1024}), blocks({5}, {37}),
                             blocks({2}, {5})};
const std::vector<Size> partial_rows{{1, {}}, {255, {}}, {257, {}}, {1000, {}}};

struct Outcome {
    Numbers out;
    std::string error;
    unsigned form;
};

template <auto F>
Outcome outcome_of(const Size& size, unsigned n, unsigned form, bool is_in_place) {
    Numbers values(elements);
    std::iota(values.begin(), values.end(), n);
    std::ranges::transform(values, values.begin(), [](unsigned x) { return mix(x, x * x) >> 4; });
    auto in = device().upload(values).value();
    auto out = device().upload(is_in_place ? values : Numbers(elements)).value();
    auto forms = device().allocate<unsigned>(elements).value();
    auto& source = is_in_place ? out : in;
    const auto launch = [&](auto how) {
        return form == general_form
                   ? accel::run<general_probe<F>>(device(), how, source, out, n, forms)
                   : accel::run<probe<F>>(device(), how, source, out, n, forms);
    };
    const accel::Result<> result = size.shape ? launch(*size.shape) : launch(Threads{size.threads});
    std::string error = result ? "" : result.error().message();
    constexpr std::string_view prefix = "general_";
    if (const std::size_t at = error.find(prefix); at != std::string::npos) {
        error.erase(at, prefix.size());
    }
    return {Numbers(out.data(), out.data() + elements), error, *forms.data()};
}

/// Returns the outcomes of the general form and of the variant.
template <auto F>
std::pair<Outcome, Outcome> both(const Size& size, unsigned n, bool is_in_place = false) {
    std::pair outcomes{outcome_of<F>(size, n, general_form, is_in_place),
                       outcome_of<F>(size, n, variant_form, is_in_place)};
    CHECK(outcomes.first.form == general_form);
    CHECK(outcomes.second.form == variant_form);
    return outcomes;
}

template <auto F>
void check_results(const std::vector<Size>& sizes, const Numbers& counts = {0, 3, 45, 4321},
                   bool is_in_place = false) {
    for (const Size& size : sizes) {
        for (const unsigned n : counts) {
            INFO(size.threads, " threads, n = ", n);
            const auto [general, variant] = both<F>(size, n, is_in_place);
            CHECK(general.error == "");
            CHECK(variant.error == "");
            CHECK((variant.out == general.out));
        }
    }
}

template <auto F>
void check_on_any_row() {
    check_results<F>(rows);
    check_results<F>(partial_rows);
}

template <auto F>
void check_failure(const char* words) {
    for (const unsigned n : {0U, 70U, 299U}) {
        const auto [general, variant] = both<F>({300, {}}, n);
        CHECK(variant.error == general.error);
        CHECK_MESSAGE(variant.error.find(words) != std::string::npos, variant.error);
    }
    check_results<F>(partial_rows, {4321});
}

TEST_CASE("a thread knows its position in a launch of any shape") {
    check_results<positions>({blocks({3, 2, 2}, {5, 3, 2}),
                              blocks({1, 4}, {32, 8}),
                              blocks({2, 1, 3}, {1, 1, 7}),
                              blocks({4}, {100}),
                              {512, {}}},
                             {0});
}

TEST_CASE("barriers in a loop, after some threads have ended") { check_on_any_row<tree>(); }
TEST_CASE("barriers in a loop that the threads leave one by one") {
    check_results<uneven_barriers>(rows);
}

TEST_CASE("each thread has its own arrays") {
    check_on_any_row<private_array>();
    check_on_any_row<private_array_without_barrier>();
}

TEST_CASE("wave operations") {
    check_on_any_row<waves>();
    check_on_any_row<waves_in_branches>();
    check_on_any_row<block_sums>();
}

TEST_CASE("loops that run in step") {
    check_on_any_row<strided>();
    check_on_any_row<histogram>();
    check_on_any_row<polynomial>();
}

TEST_CASE("each thread makes its own turns of such a loop, whatever the first and last do") {
    check_on_any_row<middle_ends_first>();
    check_on_any_row<counter_wraps>();
    check_on_any_row<narrow_start_wraps>();
    check_results<rows_stride_alike>({blocks({2}, {8, 4}), blocks({1, 2}, {5, 3, 2}), rows[0]});
}

TEST_CASE("a thread sees its own writes through another parameter") {
    check_results<pairs>(rows, {1}, true);
}

TEST_CASE("a failure names the same place, block and thread") {
    check_failure<bad_index>("out of range");
    check_failure<bad_part>("out of range");
    check_failure<assertion>("it read");
    check_failure<stuck_barrier>("barrier");
    check_failure<stuck_wave>("wave");
}

TEST_CASE("in a kernel without barriers, the other threads go on after one has failed") {
    for (const unsigned n : {0U, 4U, 5U, 17U, 29U, 47U}) {
        for (const auto& [general, variant] :
             {both<one_fails>({300, {}}, n),
              both<one_fails_in_grid>(blocks({2, 2}, {5, 3, 2}), n)}) {
            CHECK(general.error != "");
            CHECK(variant.error == general.error);
            CHECK((variant.out == general.out));
        }
    }
}

TEST_CASE("a kernel that uses a variable, or that polls, keeps its general form") {
    CHECK(outcome_of<variable>(rows[0], 0, variant_form, false).form == general_form);
    CHECK(outcome_of<polls>(rows[0], 0, variant_form, false).form == general_form);
}

/// A random kernel may be stuck, too large for a variant, or have a check that refuses a launch.
template <auto F>
int count_agreeing_variants(const std::string& name) {
    int count = 0;
    for (const Size& size : {rows[0], rows[2], rows[3], partial_rows[2]}) {
        for (const unsigned n : {0U, 1U, 7U, 64U, 158U, 299U, 1234U}) {
            INFO(name, ", ", size.threads, " threads, n = ", n);
            const Outcome general = outcome_of<F>(size, n, general_form, false);
            const Outcome variant = outcome_of<F>(size, n, variant_form, false);
            CHECK(general.form == general_form);
            CHECK(variant.error.empty() == general.error.empty());
            CHECK((!general.error.empty() || variant.out == general.out));
            count += variant.form == variant_form && general.error.empty() ? 1 : 0;
        }
    }
    return count;
}

TEST_CASE("random kernels") {
    std::vector<int> counts;
#define COUNT(kernel) counts.push_back(count_agreeing_variants<kernel>(#kernel));
    RANDOM_KERNELS(COUNT)
    MESSAGE(std::ranges::count(counts, 0), " of ", counts.size(), " never ran as a variant");
    CHECK(std::ranges::count(counts, 0) * 2 < std::ssize(counts));
}

} // namespace
} // namespace cpu_variants
