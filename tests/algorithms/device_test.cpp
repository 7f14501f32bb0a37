#include "support.hpp"

using namespace accel::detail::algorithms;

namespace {

/// The CPU also runs the GPUs' style, at lengths that its fibers get through quickly.
bool also_cooperative(std::size_t length) { return is_cpu() && length != 0 && length < 100'000; }

template <class T, class Op>
void check_reduce(Op op) {
    using Kernel = ReduceFor<T, Op>;
    const T initial = random_values<T>(1, 7)[0];
    for_each_range(Kernel::tile, [&](std::size_t length, std::size_t offset) {
        const auto values = random_values<T>(length);
        const T wanted = std::accumulate(values.begin(), values.end(), initial, op);
        const Guarded in(values, offset);
        CHECK((accel::reduce(device(), in.view, initial, op).value() == wanted));
        if (also_cooperative(length)) {
            const Guarded out(std::vector<T>(1), 1);
            run_reduce<Kernel>(device(), Style::cooperative, in.view, out.view,
                               as<typename Kernel::Value>(initial), op)
                .value();
            CHECK(out.holds({wanted}));
        }
    });
}

template <class T, class Op>
void check_scans(Op op) {
    using Kernel = ScanFor<T, Op>;
    const T initial = random_values<T>(1, 7)[0];
    for_each_range(Kernel::tile, [&](std::size_t length, std::size_t offset) {
        const auto values = random_values<T>(length);
        const auto inclusive = inclusive_reference(values, op);
        const auto exclusive = exclusive_reference(values, initial, op);
        const Guarded in(values, offset);
        const Guarded out(values, 0);
        accel::inclusive_scan(device(), in.view, out.view, op).value();
        CHECK(out.holds(inclusive));
        accel::exclusive_scan(device(), in.view, in.view, initial, op).value();
        CHECK(in.holds(exclusive));
        if (also_cooperative(length)) {
            const Guarded again(values, offset);
            const auto start = as<typename Kernel::Value>(initial);
            run_scan<Kernel>(device(), Style::cooperative, again.view, out.view, {start, true}, op)
                .value();
            CHECK(out.holds(exclusive));
            run_scan<Kernel>(device(), Style::cooperative, again.view, again.view, {}, op).value();
            CHECK(again.holds(inclusive));
        }
    });
}

template <class Out, class A, class B, class Op>
void check_transform(Op op) {
    using Kernel = TransformFor<Op, Out, A, B>;
    for_each_range(Kernel::tile, [&](std::size_t length, std::size_t offset) {
        const auto x = random_values<A>(length, 1);
        const auto y = random_values<B>(length, 2);
        std::vector<Out> wanted(length);
        std::ranges::transform(x, y, wanted.begin(), op);
        const Guarded a(x, 0);
        const Guarded b(y, offset);
        const Guarded out(std::vector<Out>(length), 0);
        accel::transform(device(), a.view, b.view, out.view, op).value();
        CHECK(out.holds(wanted));
        if (also_cooperative(length)) {
            const Guarded again(std::vector<Out>(length), offset);
            run_transform<Kernel>(device(), Style::cooperative, op, again.view, a.view, b.view)
                .value();
            CHECK(again.holds(wanted));
        }
    });
}

} // namespace

TEST_CASE_TEMPLATE("prebuilt kernels match the standard library", T, int, unsigned, long long,
                   std::uint64_t, float, double) {
    check_reduce<T>(accel::Plus{});
    check_reduce<T>(accel::Min{});
    check_reduce<T>(accel::Max{});
    check_scans<T>(accel::Plus{});
    check_transform<T, T, T>(accel::Plus{});
    check_transform<T, T, T>(accel::Minus{});
    check_transform<T, T, T>(accel::Multiplies{});
}

TEST_CASE("reduce keeps the order of a user's operands") {
    check_reduce<Affine>(Compose{});
    check_reduce<Run>(Join{3});
    check_reduce<Text>(Overlay{});
    check_reduce<std::uint8_t>(accel::Plus{});
}

TEST_CASE("scans keep the order of a user's operands") {
    check_scans<Affine>(Compose{});
    check_scans<Run>(Join{3});
    check_scans<Text>(Overlay{});
    check_scans<std::uint8_t>(accel::Plus{});
}

TEST_CASE("transform takes a user's operators over mixed types") {
    check_transform<Affine, std::uint32_t, std::uint16_t>(Pair{});
    check_transform<Text, Text, Text>(Overlay{});

    const auto bytes = random_values<std::uint8_t>(20'011);
    std::vector<double> wanted(bytes.size());
    std::ranges::transform(bytes, wanted.begin(), Scale{0.25});
    const Guarded out(std::vector<double>(bytes.size()), 0);
    accel::transform(device(), device().upload(bytes).value(), out.view, Scale{0.25}).value();
    CHECK(out.holds(wanted));
}
