// How each kind of matrix core spreads 16 x 16 tiles over a wave's lanes. Each form defines:
//
//   Fragment<T, Side>    a lane's part of a factor, and `load`, which fills one
//   Sums, sum_count      a lane's part of the result, and how many of those values it uses
//   sum_position         the row and the column of one of them
//   multiply_add
#pragma once

#include <accel/vector.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail::tiles {

enum class Side { a, b };

struct Position {
    u32 row;
    u32 column;
};

/// A tile in memory. `outer` counts the rows of A or the columns of B, and `k` the summed axis.
template <class T, bool IsAlongK>
struct Source {
    const T* first;
    std::size_t pitch;
    /// The matrix's first element, and the tile's column. A compiler knows more of these than of
    /// `first`.
    const T* origin;
    std::size_t column;

    const T& operator()(u32 outer, u32 k) const {
        return IsAlongK ? first[outer * pitch + k] : first[k * pitch + outer];
    }
};

#if defined(__GFX11__) || defined(__GFX12__) || defined(__gfx90a__) || defined(__gfx942__) ||      \
    defined(__gfx950__)

template <class T, int N>
using Registers = T __attribute__((ext_vector_type(N)));

// On RDNA 3, each half of the wave holds a whole factor.
#if defined(__GFX11__)
inline constexpr u32 inputs = 16;
#else
inline constexpr u32 inputs = 256 / ACCEL_DETAIL_WAVE_SIZE;
#endif

template <class T, Side>
struct Fragment {
    Registers<short, inputs> values;
};

template <class T, Side S, bool IsAlongK>
void load(Fragment<T, S>& fragment, Source<T, IsAlongK> from) {
    const u32 lane = target::lane();
    for (u32 i = 0; i < inputs; ++i) {
        fragment.values[i] = static_cast<short>(from(lane % 16, lane / 16 * inputs % 16 + i).bits);
    }
}

inline constexpr u32 max_sums = 256 / ACCEL_DETAIL_WAVE_SIZE;
using Sums = Vector<float, max_sums>;
inline u32 sum_count() { return max_sums; }

inline Position sum_position(u32 i) {
    const u32 lane = target::lane();
    return {inputs == 16 ? 2 * i + lane / 16 : lane / 16 * max_sums + i, lane % 16};
}

#if defined(__GFX11__)
#define ACCEL_DETAIL_F16(...) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(__VA_ARGS__)
#define ACCEL_DETAIL_BF16(...) __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(__VA_ARGS__)
#elif defined(__GFX12__)
#define ACCEL_DETAIL_F16(...) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(__VA_ARGS__)
#define ACCEL_DETAIL_BF16(...) __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(__VA_ARGS__)
#else
#define ACCEL_DETAIL_F16(...) __builtin_amdgcn_mfma_f32_16x16x16f16(__VA_ARGS__, 0, 0, 0)
#define ACCEL_DETAIL_BF16(...) __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(__VA_ARGS__, 0, 0, 0)
#endif

template <class T>
void multiply_add(Sums& sums, const Fragment<T, Side::a>& a, const Fragment<T, Side::b>& b) {
    using Halves = Registers<_Float16, inputs>;
    const auto before = __builtin_bit_cast(Registers<float, max_sums>, sums);
    if constexpr (is_bfloat<T>) {
        sums = __builtin_bit_cast(Sums, ACCEL_DETAIL_BF16(a.values, b.values, before));
    } else {
        sums = __builtin_bit_cast(Sums,
                                  ACCEL_DETAIL_F16(__builtin_bit_cast(Halves, a.values),
                                                   __builtin_bit_cast(Halves, b.values), before));
    }
}

#else

// NVIDIA's layout, which the plain form shares: a lane has 4 columns of one row, or of two.
using Sums = Vector<float, 8>;
inline u32 sum_count() { return 256 / target::wave_size(); }

inline Position sum_position(u32 i) {
    const u32 lane = target::lane();
    return {lane / 4 + (i & 4) * 2, lane % 4 * 2 + (i & 1) + (i & 2) * 4};
}

/// The plain form. A lane holds the rows and the columns of all its sums, so it waits for no other.
template <class T, Side S>
struct Fragment {
    std::conditional_t<ACCEL_DETAIL_GPU, T, float> lines[S == Side::a ? 2 : 4][16];
};

template <class T, Side S, bool IsAlongK>
void load(Fragment<T, S>& fragment, Source<T, IsAlongK> from) {
    for (u32 line = 0; line < std::size(fragment.lines); ++line) {
        const u32 outer =
            S == Side::a ? sum_position(4 * line).row % 16 : sum_position(line).column;
        for (u32 k = 0; k < 16; ++k) {
            fragment.lines[line][k] = from(outer, k);
        }
    }
}

template <class T>
void multiply_add(Sums& sums, const Fragment<T, Side::a>& a, const Fragment<T, Side::b>& b) {
    for (u32 k = 0; k < 16; ++k) {
        for (u32 i = 0; i < 8; ++i) {
            sums.elements[i] += a.lines[i / 4][k] * b.lines[i % 4][k];
        }
    }
}

#if defined(__NVPTX__) && ACCEL_DETAIL_SM >= 75

template <class T>
concept OnTensorCores = ACCEL_DETAIL_SM >= 80 || !is_bfloat<T>;

/// Each word has two neighbours along k, from one 8 x 8 part. An instruction takes the words from
/// consecutive registers, which decides their order.
template <OnTensorCores T, Side S>
struct Fragment<T, S> {
    static u32 first_outer(u32 word) { return 8 * (S == Side::a ? word % 2 : word / 2); }
    static u32 first_k(u32 word) { return 8 * (S == Side::a ? word / 2 : word % 2); }

    u32 words[4];
};

template <OnTensorCores T, Side S, bool IsAlongK>
void load(Fragment<T, S>& fragment, Source<T, IsAlongK> from) {
    const u32 lane = target::lane();
    u32(&words)[4] = fragment.words;
    if (__nvvm_isspacep_shared(from.origin) &&
        reinterpret_cast<std::uintptr_t>(from.origin) % 16 == 0 && from.pitch % 8 == 0 &&
        from.column % 8 == 0) {
        // Each 8 lanes name the rows of one 8 x 8 part.
        const u32 outer = fragment.first_outer(lane / 8);
        const u32 k = fragment.first_k(lane / 8);
        const u32 address = target::shared_address(IsAlongK ? &from(outer + lane % 8, k)
                                                            : &from(outer, k + lane % 8));
#define ACCEL_DETAIL_LDMATRIX(form)                                                                \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];"        \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])                  \
                 : "r"(address)                                                                    \
                 : "memory")
        if constexpr (IsAlongK) { // NOLINT(bugprone-branch-clone)
            ACCEL_DETAIL_LDMATRIX("");
        } else {
            ACCEL_DETAIL_LDMATRIX(".trans");
        }
        return;
    }
    for (u32 w = 0; w < 4; ++w) {
        const u32 outer = lane / 4 + fragment.first_outer(w);
        const u32 k = lane % 4 * 2 + fragment.first_k(w);
        words[w] = from(outer, k).bits | u32{from(outer, k + 1).bits} << 16;
    }
}

#if ACCEL_DETAIL_SM >= 80
#define ACCEL_DETAIL_MMA(type)                                                                     \
    "mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                                 \
    "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
#else
#define ACCEL_DETAIL_MMA(type)                                                                     \
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "                                            \
    "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"                                          \
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "                                            \
    "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
#endif
#define ACCEL_DETAIL_MMA_OPERANDS                                                                  \
    "+f"(own[0]), "+f"(own[1]), "+f"(own[4]),                                                      \
        "+f"(own[5])                                                                               \
        : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]),                      \
          "r"(b.words[2 * half]), "r"(b.words[2 * half + 1])

template <OnTensorCores T>
void multiply_add(Sums& sums, const Fragment<T, Side::a>& a, const Fragment<T, Side::b>& b) {
#pragma unroll
    for (u32 half = 0; half < 2; ++half) {
        float* const own = sums.elements + 2 * half;
        if constexpr (is_bfloat<T>) { // NOLINT(bugprone-branch-clone)
            asm volatile(ACCEL_DETAIL_MMA("bf16") : ACCEL_DETAIL_MMA_OPERANDS);
        } else {
            asm volatile(ACCEL_DETAIL_MMA("f16") : ACCEL_DETAIL_MMA_OPERANDS);
        }
    }
}

#endif
#endif

} // namespace accel::detail::tiles

ACCEL_DETAIL_END_INLINE
