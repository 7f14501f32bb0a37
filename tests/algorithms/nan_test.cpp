// Minima and maxima pass over NaNs.
#include "edge_kernels.hpp"
#include "support.hpp"

#include <cmath>

TEST_CASE("block algorithms pass over NaNs") {
    const auto in = device().upload(std::vector{NAN, 5.0F, 4.0F, NAN, 1.0F, 6.0F}).value();
    auto least = device().allocate<float>(6).value();
    auto greatest = device().allocate<float>(6).value();
    accel::run<extremes_in_block>(device(), accel::Threads{6}, in, least, greatest).value();
    CHECK((least.download().value() == std::vector(6, 1.0F)));
    const auto so_far = greatest.download().value();
    CHECK(std::isnan(so_far[0]));
    CHECK((std::vector(so_far.begin() + 1, so_far.end()) == std::vector<float>{5, 5, 5, 5, 6}));
}

TEST_CASE("a Max scan gives the greatest number so far, across NaNs") {
    std::vector<float> values(20'000);
    std::vector<float> wanted(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = i % 4 == 0 ? NAN : static_cast<float>(i);
        wanted[i] = static_cast<float>(i % 4 == 0 && i != 0 ? i - 1 : i);
    }
    auto data = device().upload(values).value();
    accel::inclusive_scan(device(), data, data, accel::Max{}).value();
    auto got = data.download().value();
    CHECK(std::isnan(std::exchange(got[0], 0.0F)));
    CHECK((got == wanted));
}

TEST_CASE("a reduce passes over NaNs in 16-bit floats and in its initial value") {
    using accel::Half;
    const auto halves = device().upload(std::vector{Half(NAN), Half(1)}).value();
    CHECK(float{accel::reduce(device(), halves, Half(INFINITY), accel::Min{}).value()} == 1);

    const auto floats = device().upload(std::vector{NAN, NAN, 2.0F}).value();
    const auto nans = floats.view(0, 2).value();
    CHECK(accel::reduce(device(), floats, NAN, accel::Max{}).value() == 2);
    CHECK(accel::reduce(device(), nans, 7, accel::Min{}).value() == 7);
    CHECK(accel::reduce(device(), nans, 7.0, accel::Max{}).value() == 7);
    CHECK(std::isnan(accel::reduce(device(), nans, NAN, accel::Min{}).value()));
    CHECK(std::isnan(accel::reduce(device(), nans, double{NAN}, accel::Min{}).value()));
}

TEST_CASE("atomic_min and atomic_max pass over NaNs") {
    const auto in = device().upload(std::vector{5.0F, NAN, -4.0F, NAN}).value();
    auto extremes = device().upload(std::vector{NAN, NAN}).value();
    accel::run<atomic_extremes>(device(), accel::Threads{4}, in, extremes).value();
    CHECK((extremes.download().value() == std::vector{-4.0F, 5.0F}));
}
