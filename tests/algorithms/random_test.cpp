// The generator on the host. lambdas/loops_test.cpp shows that a device gives the same bits.
#include <accel/random.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <random>

static_assert(std::uniform_random_bit_generator<accel::Philox>);

TEST_CASE("Philox is the standard's philox4x32, whose 10000th word is fixed") {
    accel::Philox random(20111115);
    random.discard(9999);
    CHECK(random() == 1955073260);
}

TEST_CASE("discard skips as many words as calls would") {
    for (unsigned before = 0; before < 5; ++before) {
        for (unsigned count = 0; count < 10; ++count) {
            accel::Philox called(1, 2);
            accel::Philox skipped(1, 2);
            for (unsigned i = 0; i < before + count; ++i) {
                called();
            }
            skipped.discard(before);
            skipped.discard(count);
            CHECK(called() == skipped());
        }
    }
}

TEST_CASE_TEMPLATE("draws follow their distributions", T, float, double) {
    constexpr int count = 200'000;
    accel::Philox random(3);
    double worst = 0;
    int below_quarter = 0;
    int below_one = 0;
    for (int i = 0; i < count; ++i) {
        accel::Philox twin = random;
        const T first = twin.uniform<T>();
        const long double exact =
            std::sqrt(-2 * std::log(1.0L - first)) *
            std::sin((twin.uniform<T>() - 0.5L) * std::numbers::pi_v<long double>);
        const T normal = random.normal<T>();
        worst =
            std::max(worst, static_cast<double>(std::abs(normal - exact) / (std::abs(exact) + 1)));
        below_quarter += first >= 0 && first < T{0.25} ? 1 : 0;
        below_one += normal < 1 ? 1 : 0;
    }
    CHECK(worst < 4 * std::numeric_limits<T>::epsilon());
    // Each is allowed about five deviations.
    CHECK(std::abs(below_quarter - 0.25 * count) < 1000);
    CHECK(std::abs(below_one - 0.841345 * count) < 820);
}
