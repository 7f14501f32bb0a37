#include "data.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <vector>

namespace bench {
namespace {

/// The results of `work(part, begin, end)` for consecutive parts of 0 to `count`.
template <class Work>
std::vector<double> in_parts(std::size_t count, const Work& work) {
    const std::size_t parts = std::min<std::size_t>(16, count / 1'000'000 + 1);
    std::vector<std::future<double>> futures(parts);
    for (std::size_t part = 0; part < parts; ++part) {
        futures[part] = std::async(parts == 1 ? std::launch::deferred : std::launch::async, work,
                                   part, count * part / parts, count * (part + 1) / parts);
    }
    std::vector<double> results(parts);
    std::ranges::transform(futures, results.begin(), [](auto& future) { return future.get(); });
    return results;
}

double total(const std::vector<double>& parts) { return std::reduce(parts.begin(), parts.end()); }

template <class Expected>
bool matches(std::span<const float> result, Expected expected) {
    const auto count_wrong = [&](std::size_t, std::size_t begin, std::size_t end) {
        std::size_t wrong = 0;
        for (std::size_t i = begin; i < end; ++i) {
            wrong += result[i] != expected(i) ? 1U : 0U;
        }
        return static_cast<double>(wrong);
    };
    return total(in_parts(result.size(), count_wrong)) == 0;
}

std::vector<double> partial_sums_of_a(std::size_t count) {
    return in_parts(count, [](std::size_t, std::size_t begin, std::size_t end) {
        double sum = 0;
        for (std::size_t i = begin; i < end; ++i) {
            sum += random_float(seed_a, i);
        }
        return sum;
    });
}

/// A sum of `count` elements is about the root of `count` in size.
double tolerance(std::size_t count) { return 4e-4 * std::sqrt(static_cast<double>(count)); }

} // namespace

void fill_random(std::span<float> values, std::uint64_t seed) {
    in_parts(values.size(), [&](std::size_t, std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            values[i] = random_float(seed, i);
        }
        return 0.0;
    });
}

bool is_copy_of_a(std::span<const float> result) {
    return matches(result, [](std::size_t i) { return random_float(seed_a, i); });
}

bool is_a_plus_b(std::span<const float> result) {
    return matches(result,
                   [](std::size_t i) { return random_float(seed_a, i) + random_float(seed_b, i); });
}

bool is_scan_of_a(std::span<const float> result) {
    const std::vector<double> sums = partial_sums_of_a(result.size());
    const double limit = tolerance(result.size());
    const auto count_wrong = [&](std::size_t part, std::size_t begin, std::size_t end) {
        double sum = std::reduce(sums.data(), sums.data() + part);
        std::size_t wrong = 0;
        for (std::size_t i = begin; i < end; ++i) {
            sum += random_float(seed_a, i);
            wrong += std::abs(result[i] - sum) <= limit ? 0U : 1U;
        }
        return static_cast<double>(wrong);
    };
    return total(in_parts(result.size(), count_wrong)) == 0;
}

bool is_sum_of_a(float result, std::size_t count) {
    return std::abs(result - total(partial_sums_of_a(count))) <= tolerance(count);
}

} // namespace bench
