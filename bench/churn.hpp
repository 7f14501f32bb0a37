// The heap_churn workload, which accel and nvcc both compile.
#pragma once

#include <cstdint>
#include <cstdlib>

#ifdef __CUDACC__
#define BENCH_DEVICE __device__
#else
#define BENCH_DEVICE
#endif

namespace bench {

inline constexpr std::uint32_t churn_rounds = 8;

/// Allocates blocks of 16 B to 4 KiB, and frees each once it has the next. Returns how many still
/// held their marks at both ends by then.
BENCH_DEVICE inline std::uint32_t churn(std::uint32_t thread) {
    std::uint32_t intact = 0;
    std::uint32_t random = thread * 2654435761U;
    volatile std::uint32_t* held = nullptr;
    std::uint32_t held_last = 0;
    for (std::uint32_t round = 0; round <= churn_rounds; ++round) {
        random = random * 1664525 + 1013904223;
        const std::uint32_t words = 4U << (random >> 16) % 9;
        auto* block = static_cast<volatile std::uint32_t*>(
            round < churn_rounds ? malloc(words * sizeof(std::uint32_t)) : nullptr);
        if (block != nullptr) {
            block[0] = thread;
            block[words - 1] = round;
        }
        if (held != nullptr) {
            intact += held[0] == thread && held[held_last] == round - 1 ? 1 : 0;
            free(const_cast<std::uint32_t*>(held));
        }
        held = block;
        held_last = words - 1;
    }
    return intact;
}

} // namespace bench
