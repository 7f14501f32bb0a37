// Runs each generated case on the device that ACCEL_DEVICE names and as plain host code, on the
// same inputs. For a case that differs, it prints the first wrong statement and its operands.
#include "kernels.hpp"

#include <accel/accel.hpp>

#include <cinttypes>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

namespace differential {
namespace {

/// Gives numbers of every size, and often those at which an operation changes its behaviour.
class Inputs {
public:
    template <class T, std::size_t Size>
    void operator()(T (&values)[Size]) {
        for (T& value : values) {
            (*this)(value);
        }
    }

    template <class T>
    void operator()(T& value) {
        if constexpr (is_float<T>) {
            value = one_in(2) ? real<T>() : -real<T>();
        } else {
            value = T(one_in(4) ? ~integer(width<T>) : integer(width<T>));
        }
    }

private:
    u64 below(u64 limit) { return random_() % limit; }
    bool one_in(u64 count) { return below(count) == 0; }

    u128 integer(unsigned bits) {
        const u64 high = random_();
        const u128 any = join(high, random_()) >> (128 - bits);
        const u128 power = u128{1} << below(bits);
        switch (below(6)) {
        case 0:
            return below(4);
        case 1:
            return (one_in(2) ? power : u128{1} << (bits - 1)) + below(3) - 1;
        case 2: // On or next to a tie between two floats or two doubles.
            return power + (power >> (one_in(2) ? 24 : 53)) + below(3) - 1;
        case 3:
            return any >> below(bits);
        default:
            return any;
        }
    }

    template <class T>
    T real() {
        using Real = std::numeric_limits<T>;
        constexpr T special[] = {0,           Real::denorm_min(), Real::min(),
                                 Real::max(), Real::infinity(),   Real::quiet_NaN()};
        const T fraction = 1 + T(random_() >> (65 - Real::digits)) * Real::epsilon();
        switch (below(8)) {
        case 0:
            return special[below(std::size(special))];
        case 1:
            return std::bit_cast<T>(Bits<T>(random_()));
        case 2:
            return T(below(600)) / 2;
        case 3: // At the end of an integer type's range.
            return std::ldexp(one_in(2) ? T{1} : 1 - Real::epsilon() / 2,
                              static_cast<int>((8U << below(5)) - below(2)));
        case 4:
            return std::ldexp(fraction, Real::min_exponent + 4 - static_cast<int>(below(30)));
        default:
            return std::ldexp(fraction, static_cast<int>(below(8U << below(5))) - 2);
        }
    }

    std::mt19937_64 random_{seed};
};

void print_value(const std::string& label, Value value) {
    std::printf("    %s: 0x%016" PRIx64 "'%016" PRIx64 "\n", label.c_str(), value.high, value.low);
}

/// `expected` starts at the thread's first result.
void report(const char* name, std::string_view text, std::size_t statement, const Value* expected,
            Value got) {
    std::printf("%s of seed %" PRIu64 ": %s\n", name, seed, std::string(text).c_str());
    for (std::size_t operand = 0; operand < statement; ++operand) {
        const std::string variable = "v" + std::to_string(operand);
        for (const char after : std::string_view(" ,;)")) {
            if (text.find(variable + after) != std::string_view::npos) {
                print_value(variable, expected[operand]);
                break;
            }
        }
    }
    print_value("on the host", expected[statement]);
    print_value("on the device", got);
}

/// Returns whether all results agree.
template <class Case>
accel::Result<bool> check(const accel::Device& device, const char* name, std::size_t threads,
                          Inputs& source) {
    typename Case::Shared shared{};
    shared.each(source);
    std::vector<typename Case::Input> inputs(threads);
    std::vector<Value> expected(threads * Case::count);
    for (std::size_t thread = 0; thread < threads; ++thread) {
        inputs[thread].each(source);
        Case::compute(inputs[thread], shared, &expected[thread * Case::count]);
    }

    ACCEL_TRY(const auto uploaded, device.upload(inputs));
    ACCEL_TRY(auto results, device.allocate<Value>(expected.size()));
    ACCEL_TRY(
        accel::run<evaluate<Case>>(device, accel::Threads{threads}, uploaded, shared, results));
    ACCEL_TRY(const auto got, results.download());
    // Later statements may be wrong only because their operands are.
    for (std::size_t statement = 0; statement < Case::count; ++statement) {
        for (std::size_t first = 0; first < got.size(); first += Case::count) {
            if (got[first + statement] != expected[first + statement]) {
                report(name, Case::texts[statement], statement, &expected[first],
                       got[first + statement]);
                return false;
            }
        }
    }
    return true;
}

} // namespace
} // namespace differential

int main() {
    using namespace differential;
    const auto device = accel::Device::open();
    if (!device) {
        const bool is_absent = device.error().kind() == accel::ErrorKind::no_device;
        std::printf("%s: %s\n", is_absent ? "skipped" : "error", device.error().message().c_str());
        return is_absent ? 77 : 1;
    }
    const bool is_emulated = device.value().name().find("emulated") != std::string::npos;
    const std::size_t threads = is_emulated ? 1000 : 20'000;

    Inputs source;
    std::size_t statements = 0;
    int failures = 0;
    for_each_case([&]<class Case>(Case, const char* name) {
        const auto agrees = check<Case>(device.value(), name, threads, source);
        if (!agrees) {
            std::printf("%s: %s\n", name, agrees.error().message().c_str());
        }
        failures += agrees && agrees.value() ? 0 : 1;
        statements += Case::count;
    });
    std::printf("%zu statements on %zu inputs each: %d cases differ\n", statements, threads,
                failures);
    return failures == 0 ? 0 : 1;
}
