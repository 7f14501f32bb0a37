#include "../support.hpp"

#include "kernels.hpp"

#include <cmath>

namespace conformance {
namespace {

using Point4 = Vector<float, 4>;

template <class T>
using ChannelOf = typename detail::Texel<T>::Channel;

template <class Channel>
double fraction_of(Channel value) {
    if constexpr (std::integral<Channel>) {
        return std::max(-1.0, static_cast<double>(value) / std::numeric_limits<Channel>::max());
    } else {
        return value;
    }
}

/// Each channel stands for a number from -1 to 1.
template <class T>
std::vector<T> random_texels(Extent extent) {
    std::mt19937 random(4);
    std::vector<T> texels(extent.width * extent.height * extent.depth);
    for (T& texel : texels) {
        std::array<ChannelOf<T>, detail::Texel<T>::channels> channels{};
        for (auto& channel : channels) {
            if constexpr (std::integral<ChannelOf<T>>) {
                channel = static_cast<ChannelOf<T>>(random());
            } else {
                channel = std::uniform_real_distribution<float>(-1, 1)(random);
            }
        }
        texel = std::bit_cast<T>(channels);
    }
    return texels;
}

/// Where a whole coordinate leads, on a texture that is repeated for ever. -1 is the border.
long addressed(long at, long size, Address address) {
    const long doubled = (at % (2 * size) + 2 * size) % (2 * size);
    return address == Address::clamp    ? std::clamp(at, 0L, size - 1)
           : address == Address::border ? (at >= 0 && at < size ? at : -1)
           : address == Address::wrap   ? doubled % size
                                        : std::min(doubled, 2 * size - 1 - doubled);
}

/// The formulas of CUDA's manual, in double precision.
template <class T>
double reference(const std::vector<T>& texels, std::size_t rank, Extent extent, Sampling sampling,
                 Point4 point, std::size_t channel) {
    const std::array sides{extent.width, extent.height, extent.depth};
    const bool is_linear = sampling.filter == Filter::linear;
    double sum = 0;
    for (unsigned corner = 0; corner < (is_linear ? 1U << rank : 1); ++corner) {
        double weight = 1;
        long offset = 0;
        for (std::size_t axis = rank; axis-- > 0;) {
            const auto size = static_cast<long>(sides.at(axis));
            const double x =
                double{point[axis]} * static_cast<double>(sampling.normalized ? size : 1) -
                (is_linear ? 0.5 : 0);
            const long upper = corner >> axis & 1;
            const long at =
                addressed(std::lround(std::floor(x)) + upper, size, sampling.address.along[axis]);
            const double share = x - std::floor(x);
            weight *= at < 0 ? 0 : !is_linear ? 1 : upper != 0 ? share : 1 - share;
            offset = offset * size + std::max(at, 0L);
        }
        using Channels = std::array<ChannelOf<T>, detail::Texel<T>::channels>;
        sum +=
            weight *
            fraction_of(std::bit_cast<Channels>(texels[static_cast<std::size_t>(offset)])[channel]);
    }
    return sum;
}

template <class T, std::size_t Rank>
void check_sampling(Extent extent, Sampling sampling) {
    INFO("rank ", Rank, ", filter ", static_cast<int>(sampling.filter), ", address ",
         static_cast<int>(sampling.address.along[0]), ", normalized ", sampling.normalized);
    const auto texels = random_texels<T>(extent);
    const auto texture = must(Texture<T, Rank>::create(device(), extent, sampling));
    must(copy(texels, texture));

    // The points reach well beyond the texture, and keep clear of the edges of texels.
    std::mt19937 random(5);
    const std::array sides{extent.width, extent.height, extent.depth};
    std::vector<Point4> points(scaled(20'000, 1000, 64));
    for (Point4& point : points) {
        for (std::size_t axis = 0; axis < Rank; ++axis) {
            const auto size = static_cast<float>(sides.at(axis));
            const float reach = random() % 4 == 0 ? 3 * size : 1;
            const float x =
                std::floor(std::uniform_real_distribution(-reach, size + reach)(random)) +
                std::uniform_real_distribution(0.02F, 0.98F)(random);
            point[axis] = sampling.normalized ? x / size : x;
        }
    }
    auto out = zeros<typename detail::Texel<T>::Sample>(points.size());
    must(run<hardware::sample_at<T, Rank>>(device(), Threads{points.size()}, texture,
                                           must(device().upload(points)), out));

    // Texture units keep 8 bits of each weight, and neighbours differ by at most 2.
    const bool is_coarse = machine() == Machine::gpu && device().info().capabilities.texture_units;
    const double tolerance = sampling.filter == Filter::nearest ? 1e-7
                             : is_coarse                        ? Rank * 2.0 / 256
                                                                : 2e-5;
    const auto got = contents(out);
    double worst = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const auto channels = std::bit_cast<std::array<float, detail::Texel<T>::channels>>(got[i]);
        for (std::size_t c = 0; c < channels.size(); ++c) {
            const double error =
                std::abs(channels[c] - reference(texels, Rank, extent, sampling, points[i], c));
            worst = error <= worst || std::isnan(worst) ? worst : error;
        }
    }
    CHECK(worst <= tolerance);
}

template <class T, std::size_t Rank>
void check_flip(Extent extent) {
    auto texels = random_texels<T>(extent);
    const auto in = must(Texture<T, Rank>::create(device(), extent));
    const auto out = must(Texture<T, Rank>::create(device(), extent));
    CHECK(contents(out) == std::vector<T>(texels.size()));
    must(copy(texels, in));
    const Shape shape{Grid{1}, Block{extent.width, extent.height, extent.depth}};
    must(run<hardware::flip<T, Rank>>(device(), shape, in, out));
    for (T* row = texels.data(); row != texels.data() + texels.size(); row += extent.width) {
        std::reverse(row, row + extent.width);
    }
    CHECK(contents(out) == texels);
}

} // namespace

TEST_CASE("textures are sampled as CUDA's manual says, with every filter and address mode") {
    for (const Filter filter : {Filter::nearest, Filter::linear}) {
        for (const Address address :
             {Address::clamp, Address::border, Address::wrap, Address::mirror}) {
            for (const bool normalized : {true, false}) {
                if (normalized || address == Address::clamp || address == Address::border) {
                    check_sampling<float, 1>({13}, {filter, address, normalized});
                    check_sampling<float, 2>({7, 10}, {filter, address, normalized});
                    check_sampling<float, 3>({5, 1, 6}, {filter, address, normalized});
                }
            }
        }
        const Sampling mixed{filter, {Address::wrap, Address::border, Address::mirror}, true};
        check_sampling<Vector<Half, 2>, 2>({9, 4}, mixed);
        check_sampling<Vector<std::uint8_t, 4>, 2>({3, 8}, mixed);
        check_sampling<std::int16_t, 3>({4, 3, 5}, mixed);
    }
}

TEST_CASE("a coordinate that is huge, infinite or a NaN reads nothing outside the texture") {
    const auto points = must(device().upload(
        std::vector<Point4>{{NAN, 1e30F}, {INFINITY, -INFINITY}, {-3e9F, NAN}, {-1e-30F, 1}}));
    for (const Address address : {Address::clamp, Address::wrap, Address::mirror}) {
        const auto texture =
            must(Texture<float, 2>::create(device(), {3, 3}, {Filter::linear, address, true}));
        must(copy(std::vector<float>(9, 4), texture));
        auto out = zeros<float>(4);
        must(run<hardware::sample_at<float, 2>>(device(), Threads{4}, texture, points, out));
        for (const float value : contents(out)) {
            CHECK(value == doctest::Approx(4));
        }
    }
}

TEST_CASE("kernels read and write texels of every size, and each coordinate is checked") {
    check_flip<std::int8_t, 1>({37});
    check_flip<std::uint16_t, 3>({5, 3, 4});
    check_flip<float, 2>({9, 7});
    check_flip<Vector<int, 2>, 2>({3, 11});
    check_flip<Point4, 3>({2, 7, 3});

    const auto tall = must(Texture<float, 2>::create(device(), {4, 5}));
    const auto low = must(Texture<float, 2>::create(device(), {4, 4}));
    refused(run<hardware::flip<float, 2>>(device(), Shape{Grid{1}, Block{4, 5}}, tall, low),
            ErrorKind::panic, {"kernels.hpp", "index 4 is out of range for size 4"});
}

TEST_CASE("a texture orders its work, is copied with any memory, and outlives its last handle") {
    const std::vector<float> values{1, 2, 3, 4, 5, 6};
    const std::vector<float> flipped{3, 2, 1, 6, 5, 4};
    const Shape shape{Grid{1}, Block{3, 2}};
    const std::array streams{new_stream(), new_stream(), new_stream()};
    for (const Memory memory : memory_kinds()) {
        auto result = zeros<float>(6, memory);
        {
            const auto in = must(Texture<float, 2>::create(device(), {3, 2}));
            const auto out = must(Texture<float, 2>::create(device(), {3, 2}));
            const auto source = must(device().upload(values, memory));
            delay(streams[0]);
            must(copy(streams[0], source, in));
            must(launch<hardware::flip<float, 2>>(streams[1], shape, Texture<const float, 2>(in),
                                                  out));
            must(copy(streams[2], out, result));
        }
        CHECK(contents(result) == flipped);
    }

    auto buffer = must(device().upload(values));
    const auto graph = must(Graph::record(device(), [&](Stream& stream) -> Result<> {
        ACCEL_TRY(const auto in, (Texture<float, 2>::create(device(), {3, 2})));
        ACCEL_TRY(const auto out, (Texture<float, 2>::create(device(), {3, 2})));
        ACCEL_TRY(copy(stream, buffer, in));
        ACCEL_TRY((launch<hardware::flip<float, 2>>(stream, shape, in, out)));
        return copy(stream, out, buffer);
    }));
    for (const auto& expected : {flipped, values}) {
        must(graph.run());
        CHECK(contents(buffer) == expected);
    }
}

TEST_CASE("a bad size, format or mode of a texture is an error that names the limit") {
    invalid(Texture<float, 1>::create(device(), {32'769}), {"width is 32769", "32768"});
    invalid(Texture<float, 2>::create(device(), {4, 0}), {"height is 0", "65536"});
    invalid(Texture<float, 2>::create(device(), {4, 4, 2}), {"2-D", "depth is 2", "limit of 1"});
    invalid(Texture<float, 3>::create(device(), {4, 4, 16'385}), {"depth", "16384"});
    invalid(Texture<int, 1>::create(device(), {4}, {Filter::linear}), {"16 bits"});
    invalid(Texture<float, 1>::create(device(), {4}, {.address = Address::wrap}), {"normalized"});
    refused(Texture<Point4, 3>::create(device(), {16'384, 16'384, 16'384}),
            ErrorKind::out_of_memory);

    const auto widest = must(Texture<std::int8_t, 1>::create(device(), {32'768}));
    invalid(copy(std::vector<std::int8_t>(5), widest), {"5 elements", "32768 x 1 x 1"});
    invalid(Texture<float, 1>().download(), {"Texture"});
    CHECK_THROWS_AS(static_cast<void>(widest.read(0)), Exception);
}

} // namespace conformance
