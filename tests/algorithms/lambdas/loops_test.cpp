// What a lambda may be and capture, and the loops that run one.
#include "../support.hpp"
#include "shared.hpp"

#include <accel/texture.hpp>

#include <iostream>
#include <optional>
#include <thread>

#undef NDEBUG
#include <cassert>

using accel::Box;
using accel::Range;
using accel::View;

template <class T>
T sum_of_squares(const accel::Device& on, T count) {
    return accel::transform_reduce(on, count, T{}, std::plus<>{}, [](T i) { return i * i; })
        .value();
}
template int sum_of_squares(const accel::Device&, int);

namespace {

template <class T = int>
View<T> zeros(std::size_t count) {
    return device().allocate<T>(count).value();
}

/// Runs `f(i)` for each element, and returns the results.
template <class F>
auto tabulate(std::size_t count, const F& f) {
    const auto out = zeros<decltype(f(0))>(count);
    accel::for_each(device(), count, [=](int i) { out[i] = f(i); }).value();
    return out.download().value();
}

template <class T>
std::vector<T> multiples(T step) {
    return tabulate(3, [=](auto i) { return static_cast<T>(i) * step; });
}

constexpr std::array<int, 3> weights{1, 2, 3};
const int offsets[] = {10, 20, 30};
const char* const names[] = {"a", "bb", "ccc"};

int constructions = 0;
const int constructed = ++constructions;

int last_of(accel::Span<const int> values) { return values[values.size() - 1]; }

constexpr auto triple_of = [](int i) { return 3 * i; };

struct Field {
    View<int> values;
    int scale;

    [[nodiscard]] accel::Result<> fill() const {
        return accel::for_each(device(), values.size(), [*this](int i) { values[i] = scale * i; });
    }
};

struct Increment {
    View<int> values;
    void operator()(std::size_t i) const { ++values[i]; }
};

} // namespace

TEST_CASE("lambdas may be generic, in templates, nested or passed through a helper") {
    CHECK((multiples(2) == std::vector{0, 2, 4}));
    CHECK((multiples(0.5) == std::vector{0.0, 0.5, 1.0}));

    const View in = device().upload(std::vector{5, 6, 7}).value();
    const auto at = [=](int i) { return in[i]; };
    const auto nested = [=](int i) { return [=] { return at(i) + in[0]; }() + last_of(in); };
    CHECK((tabulate(3, nested) == std::vector{17, 18, 19}));

    // A type with data in a base is no reference, even to a compiler that has to guess.
    struct Derived : Affine {
        double more;
    };
    const Derived derived{{2, 3}, 0.5};
    const auto term = [=](int) { return derived.scale + derived.shift + derived.more; };
    CHECK(accel::transform_reduce(device(), 1, 0.0, accel::Plus{}, term).value() == 5.5);

    // Two that differ only in their order.
    CHECK(tabulate(1, [](int) { return 1; })[0] + tabulate(1, [](int) { return 2; })[0] == 3);
}

TEST_CASE("a lambda can use constants, and the functions of other sources") {
    static constexpr int hundreds[] = {100, 200, 300};
    const auto sum = [](int i) {
        const auto letters = static_cast<int>(std::string_view(names[i]).size());
        return weights[static_cast<std::size_t>(i)] + offsets[i] + hundreds[i] +
               1000 * triple(letters);
    };
    CHECK((tabulate(3, sum) == std::vector{3111, 6222, 9333}));
}

TEST_CASE("the file's host code is ordinary, and agrees with that of other sources") {
    CHECK(constructed + constructions == 2);
    thread_local long double wide = 1;
    std::thread([] { wide = 2; }).join();
    CHECK(wide == 1);
    CHECK_THROWS_AS(throw std::ios_base::failure("host code may throw"), std::ios_base::failure);

    CHECK((tabulate(2, make_limiter(7)) == std::vector{700, 701}));
    CHECK(limit_on_host(7, 9) == 705);
    CHECK(sum_from_plain_source(device()) == 14);
}

TEST_CASE("Views cross inside structs, arrays and function objects") {
    const Field field{zeros(3), 5};
    field.fill().value();
    double_each(device(), field.values).value();
    accel::for_each(device(), 2, Increment{field.values}).value();
    const std::array<View<const int>, 2> pair{field.values, field.values.view(2, 1).value()};
    const std::pair<View<int>, int> mixed{field.values, 0};
    const auto sum = [=](int i) { return pair[0][i] + pair[1][0] + mixed.first[0]; };
    CHECK((tabulate(2, sum) == std::vector{22, 32}));
#ifdef ACCEL_DETAIL_STABLE_NAMES
    const std::optional<View<int>> maybe = field.values;
    CHECK(tabulate(1, [=](int) { return (*maybe)[1]; })[0] == 11);
#endif
}

TEST_CASE("captured Views order the streams, and outlast their buffers") {
    const auto first = device().create_stream().value();
    const auto second = device().create_stream().value();
    const auto out = zeros(300);
    {
        const auto middle = zeros(300);
        const auto read = accel::reshape(View<const int>(middle), 3, 100).value();
        first.then([] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }).value();
        accel::for_each(first, 300, [=](int i) { middle[i] = i; }).value();
        accel::for_each(second, Box{3, 100}, [=](int j, int i) {
            out[100 * j + i] = read(j, i);
        }).value();
    }
    accel::fill(zeros(300), -1).value();
    CHECK(out.read(299).value() == 299);
}

TEST_CASE("a graph keeps a lambda's captures") {
    const auto total = zeros(1);
    const auto graph =
        accel::Graph::record(device(), [&](accel::Stream& stream) -> accel::Result<> {
            const auto counts = zeros(3000);
            ACCEL_TRY(accel::for_each(stream, 3000, Increment{counts}));
            return accel::transform_reduce(stream, 3000, total, 0, accel::Plus{},
                                           [=](int i) { return counts[i]; });
        }).value();
    graph.run().value();
    graph.run().value();
    CHECK(total.read(0).value() == 6000);
    CHECK(is_refused(accel::Graph::record(device(),
                                          [](accel::Stream& stream) -> accel::Result<> {
                                              ACCEL_TRY(accel::transform_reduce(
                                                  stream, 0, 0, accel::Plus{}, triple_of));
                                              return accel::success();
                                          }),
                     "a wait"));
}

namespace places {

accel::Result<> overrun(const View<int>& values) {
    return accel::for_each(device(), 4, [=](int i) { values[i] = 1; });
}
constexpr int line = __LINE__ - 2;

} // namespace places

TEST_CASE("a panic names the lambda's function, file and line, or its label") {
    const auto values = zeros(3);
    const accel::Result<> result = places::overrun(values);
    const std::string place = "loops_test.cpp:" + std::to_string(places::line);
#ifdef ACCEL_DETAIL_STABLE_NAMES
    CHECK(panics(result, "kernel for_each in places::overrun (" + place + ") panicked"));
    CHECK_THROWS_WITH(tabulate(4, [=](int i) { return values[i]; }),
                      doctest::Contains("kernel for_each in tabulate (loops_test.cpp:"));
#endif
    CHECK(panics(result, place + " in block (0, 0, 0), thread (3, 0, 0): index 3 is out of range"));
    CHECK(panics(accel::for_each<"one too many">(device(), 4, Increment{values}),
                 "kernel one too many panicked"));
    CHECK(panics(accel::for_each(device(), 4, Increment{values}), "Increment panicked"));
    CHECK_THROWS_WITH(values[0] = 1, doctest::Contains("only in a kernel"));
    CHECK_THROWS_WITH(last_of(values), doctest::Contains("only in a kernel"));
}

TEST_CASE("a lambda prints to the sink, allocates, and fails as a named kernel does") {
    static std::string text;
    device().set_print_sink([](std::string_view more) { text += more; }).value();
    const auto use_vector = [](int i) {
        const std::vector<int> values(2, i);
        accel::print("thread {}: ", i);
        accel::println("{}", values.at(static_cast<std::size_t>(i)));
    };
    accel::for_each(device(), Box{Range{1, 2}}, use_vector).value();
    device().set_print_sink(nullptr).value();
    CHECK(text == "thread 1: 1\n");

    device().set_print_sink([](std::string_view) {}).value();
    CHECK(panics(accel::for_each(device(), Box{Range{2, 3}}, use_vector), "range_check"));
    device().set_print_sink(nullptr).value();
    CHECK(panics(accel::for_each(device(), 2, [](int i) { assert(i == 0); }),
                 "assertion failed: i == 0"));
}

TEST_CASE("a captured pointer to the host's memory is refused, where the device cannot reach it") {
    std::vector<int> host{1, 2, 3};
    const accel::Span<int> numbers = host;
    const auto result = accel::for_each(device(), 3, [=](int i) { numbers[i] = 0; });
    CHECK((is_cpu() ? result && host[2] == 0 : is_refused(result, "the capture `numbers` points")));
}

TEST_CASE("for_each visits each point of a box once, with the last axis fastest") {
    const auto check = [](const auto& box, std::size_t points, const auto& position) {
        const auto visits = zeros(points);
        accel::for_each(device(), box, [=](auto... at) { ++visits[position(at...)]; }).value();
        CHECK((visits.download().value() == std::vector(points, 1)));

        // Composition notices a point that is lost, repeated or out of order.
        Affine wanted{1, 0};
        const auto step = [](auto i) { return Affine{3, static_cast<std::uint32_t>(i)}; };
        for (std::size_t i = 0; i < points; ++i) {
            wanted = Compose{}(wanted, step(i));
        }
        const auto at_point = [=](auto... at) { return step(position(at...)); };
        CHECK((accel::transform_reduce(device(), box, Affine{1, 0}, Compose{}, at_point).value() ==
               wanted));
    };
    check(Box{Range{-3, 300}}, 303, [](long i) { return i + 3; });

    // The tall ones need more than one grid.
    for (const auto& [rows, columns] :
         {std::pair(1L, 1L), {3, 700}, {67, 5}, {0, 4}, {17'000'001, 1}}) {
        if (!is_slow() || rows < 1000) {
            check(Box{Range{-2, rows - 2}, columns}, static_cast<std::size_t>(rows * columns),
                  [columns = columns](long j, long i) { return (j + 2) * columns + i; });
        }
    }
    for (const long planes : {5L, is_slow() ? 70 : 1'100'003L}) {
        check(Box{planes, 3, Range{1, 4}}, static_cast<std::size_t>(9 * planes),
              [](long k, long j, long i) { return 9 * k + 3 * j + i - 1; });
    }
    check(Box{2, Range{5, 8}, 1, 4, 3, 5}, 360, [](long a, long b, long c, long d, long e, long f) {
        return (((3 * a + b - 5 + c) * 4 + d) * 3 + e) * 5 + f;
    });
}

TEST_CASE("a loop whose indices do not fit its lambda is refused, and an empty one does nothing") {
    const auto never = [](std::uint8_t) { accel::panic("it ran"); };
    accel::for_each(device(), 0, never).value();
    accel::for_each(device(), Box{Range{7, -7}}, never).value();
    CHECK(panics(accel::for_each(device(), 256, never), "it ran"));
    CHECK(is_refused(accel::for_each(device(), 257, never), "cannot hold the index 256"));
    CHECK(is_refused(accel::for_each(device(), Box{Range{-1, 1}}, never), "the index -1"));
    CHECK(is_refused(accel::for_each(device(), -2, never), "a count is negative (-2)"));
    CHECK(is_refused(accel::for_each(device(), Box{-2}, never), "a count is negative (-2)"));
    CHECK(is_refused(accel::transform_reduce(device(), 1L << 32, 0, accel::Plus{}, triple_of),
                     "cannot hold the index 4294967295"));
}

TEST_CASE("each axis of a captured array is checked") {
    const auto grid = accel::reshape(zeros(20), 4, 5).value();
    const auto inner = grid.slice(Range{1, 3}, Range{1, 4}).value();
    const auto mark = [=](int j, int i) { inner(j, i) = 10 * j + i + 1; };
    accel::for_each(device(), Box{inner.extent(0), inner.extent(1)}, mark).value();
    CHECK((grid.slice(2).value().download().value() == std::vector{0, 11, 12, 13, 0}));
    CHECK(panics(accel::for_each(device(), Box{2, 4}, mark), "index 3 is out of range for size 3"));
    CHECK(
        panics(accel::for_each(device(), Box{Range{-1, 1}, 3}, mark), "index -1 is out of range"));
}

TEST_CASE("over a Shape, a lambda has barriers, shared memory and the block algorithms") {
    const auto out = zeros(3 * 96);
    accel::for_each(device(), accel::Shape{accel::Grid{3}, accel::Block{96}}, [=] {
        const auto mirror = accel::shared<int, 96>();
        mirror[accel::thread_rank()] = static_cast<int>(accel::index());
        accel::barrier();
        out[accel::index()] =
            mirror[95 - accel::thread_rank()] + 1000 * accel::block_inclusive_scan(1);
    }).value();
    const auto values = out.download().value();
    for (int i = 0; i < 3 * 96; ++i) {
        CHECK(values[static_cast<std::size_t>(i)] ==
              i / 96 * 96 + 95 - i % 96 + 1000 * (i % 96 + 1));
    }
}

TEST_CASE("a lambda captures a texture, and its launches are in order") {
    const auto ramp =
        accel::Texture<float, 1>::create(device(), {4}, {.filter = accel::Filter::linear}).value();
    const auto stream = device().create_stream().value();
    accel::for_each(stream, 4, [=](int x) { ramp.write(x, 8.0F * static_cast<float>(x)); }).value();
    CHECK((tabulate(3, [=](int x) { return ramp.sample(static_cast<float>(x) + 0.75F); }) ==
           std::vector<float>{2, 10, 18}));
}

TEST_CASE("Philox gives its published words, and the same draws on the device as on the host") {
    using Words = std::array<std::uint32_t, 4>;
    const auto known = [](int i) {
        accel::Philox random =
            i == 0   ? accel::Philox(0)
            : i == 1 ? accel::Philox(~0UL, ~0UL, ~0UL)
                     : accel::Philox(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88);
        return Words{random(), random(), random(), random()};
    };
    CHECK((tabulate(3, known) ==
           std::vector<Words>{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                              {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                              {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}));

    const auto draw = [](int i) {
        accel::Philox random(7, static_cast<std::uint64_t>(i));
        std::uniform_int_distribution<int> die(1, 6);
        return std::array<double, 5>{random.uniform(), random.uniform<double>(), random.normal(),
                                     random.normal<double>(), static_cast<double>(die(random))};
    };
    const auto draws = tabulate(is_slow() ? 200 : 100'000, draw);
    int wrong = 0;
    for (int i = 0; const auto& each : draws) {
        wrong += each != draw(i++) ? 1 : 0;
    }
    CHECK(wrong == 0);
}
