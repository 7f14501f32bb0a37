// Types and operators that notice a lost, repeated or reordered operand.
#pragma once

#include <accel/algorithms.hpp>
#include <accel/view_nd.hpp>

/// x -> scale * x + shift, modulo 2^32. Composition does not commute.
struct Affine {
    std::uint32_t scale;
    std::uint32_t shift;
    bool operator==(const Affine&) const = default;
};

struct Compose {
    Affine operator()(const Affine& f, const Affine& g) const {
        return {f.scale * g.scale, f.shift * g.scale + g.shift};
    }
};

/// Twelve bytes, so that a row is three vectors. Joining runs has no identity.
struct Run {
    std::uint32_t first;
    std::uint32_t last;
    std::uint32_t steps;
    bool operator==(const Run&) const = default;
};

/// An operator with state.
struct Join {
    std::uint32_t weight;
    Run operator()(const Run& a, const Run& b) const {
        return {a.first, b.last, a.steps + b.steps + weight * (a.last ^ b.first)};
    }
};

/// Too large and odd for vector accesses.
struct Text {
    unsigned char letters[11];
    bool operator==(const Text&) const = default;
};

struct Overlay {
    Text operator()(Text a, const Text& b) const {
        for (int i = 0; i < 10; ++i) {
            a.letters[i] = static_cast<unsigned char>(a.letters[i] + b.letters[i]);
        }
        a.letters[10] = b.letters[10];
        return a;
    }
};

struct Scale {
    double factor;
    double operator()(std::uint8_t x) const { return factor * x; }
};

struct Pair {
    Affine operator()(std::uint32_t a, std::uint16_t b) const { return {a, b}; }
};

inline void combine_arrays(accel::Span2D<const int> plane, accel::Span3D<const int> cube,
                           accel::SpanND<int, 4> out) {
    const auto i = accel::index();
    out(1, 1, 0, i) = 1000 * plane(1, i) + cube(1, 1, i);
}
ACCEL_KERNEL(combine_arrays);

ACCEL_REDUCE(Affine, Compose);
ACCEL_SCAN(Affine, Compose);
ACCEL_REDUCE(Run, Join);
ACCEL_SCAN(Run, Join);
ACCEL_REDUCE(Text, Overlay);
ACCEL_SCAN(Text, Overlay);
ACCEL_REDUCE(std::uint8_t, accel::Plus);
ACCEL_SCAN(std::uint8_t, accel::Plus);
ACCEL_TRANSFORM(Scale, double, std::uint8_t);
ACCEL_TRANSFORM(Pair, Affine, std::uint32_t, std::uint16_t);
ACCEL_TRANSFORM(Overlay, Text, Text, Text);

inline void in_blocks(const Affine* in, Affine initial, Affine* total, Affine* inclusive,
                      Affine* exclusive) {
    const auto i = accel::index();
    total[i] = accel::block_reduce(in[i], Compose{});
    inclusive[i] = accel::block_inclusive_scan(in[i], Compose{});
    exclusive[i] = accel::block_exclusive_scan(in[i], initial, Compose{});
}
ACCEL_KERNEL(in_blocks);

/// One wave looks back from the last of `count` tiles, of which only `nearest` and the first have
/// posted running totals. Real launches reach that far only on a large GPU.
inline void look_far_back(std::uint64_t* words, const Affine* totals, const Affine* running,
                          std::uint32_t count, std::uint32_t nearest, Affine* out) {
    using accel::detail::algorithms::Posted;
    const accel::detail::algorithms::Board<Affine> board(words);
    for (std::uint32_t tile = accel::lane(); tile < count; tile += accel::wave_size()) {
        const bool done = tile == 0 || tile == nearest;
        board.post(tile, done ? Posted::running_total : Posted::tile_total,
                   done ? running[tile] : totals[tile]);
    }
    accel::barrier();
    out[accel::lane()] = board.look_back(count, Compose{});
}
ACCEL_KERNEL(look_far_back);
