// Written with the compiler's builtins alone, so that building it needs no HIP headers.
#include "arithmetic.hpp"

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define CALLED __attribute__((device, noinline))

namespace {

DEVICE unsigned thread() { return __builtin_amdgcn_workitem_id_x(); }

DEVICE void barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

CALLED unsigned twice(unsigned n) { return 2 * n; }
CALLED unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
CALLED void increase(unsigned* place, unsigned amount) { *place += amount; }

/// The sum from 1 to `depth`.
CALLED unsigned descend(unsigned depth) {
    volatile unsigned frame[16];
    frame[depth % 16] = depth;
    const unsigned below = depth == 0 ? 0 : descend(depth - 1);
    return below + frame[depth % 16];
}

} // namespace

extern "C" {
DEVICE unsigned (*functions[2])(unsigned) = {twice, fibonacci};
DEVICE unsigned bias = 5;
}

struct Line {
    char slope;
    long long intercept;
};

#define POSITION(axis)                                                                             \
    (__builtin_amdgcn_workgroup_id_##axis() * __builtin_amdgcn_workgroup_size_##axis() +           \
     __builtin_amdgcn_workitem_id_##axis())

KERNEL number_threads(short step, Line line, long long* out) {
    const unsigned row = POSITION(z) * __builtin_amdgcn_grid_size_y() + POSITION(y);
    const unsigned i = row * __builtin_amdgcn_grid_size_x() + POSITION(x);
    out[i] = line.slope * step * static_cast<int>(i) + line.intercept;
}

KERNEL call(unsigned* out) {
    unsigned local = bias;
    increase(&local, functions[thread() % 2](thread() % 12));
    increase(&out[thread()], local);
}

// The threads from `count` on, which are whole waves, end before the barrier.
KERNEL reverse(unsigned* values, unsigned count) {
    extern __attribute__((shared)) unsigned staged[];
    if (thread() >= count) {
        __builtin_amdgcn_endpgm();
    }
    staged[thread()] = 0;
    increase(&staged[thread()], values[thread()]);
    barrier();
    values[thread()] = staged[count - 1 - thread()];
}

KERNEL exchange_lanes(int* out) {
    const int mine = static_cast<int>(thread());
    out[mine] = __builtin_amdgcn_ds_bpermute(4 * (mine ^ 5), mine) +
                100 * __builtin_amdgcn_ds_swizzle(mine, 3 << 10 | 31) +
                10000 * __builtin_amdgcn_readlane(mine, 7);
}

KERNEL index_registers(unsigned* values, unsigned written, unsigned read) {
    unsigned held[16];
    for (unsigned i = 0; i < 16; ++i) {
        held[i] = values[i];
    }
    held[written] = 100;
    values[0] = held[read] + held[read + 1];
}

KERNEL accumulate(float* total, int* least) {
    __attribute__((shared)) float sum;
    __attribute__((shared)) int low;
    sum = 0;
    low = 0;
    barrier();
    __hip_atomic_fetch_add(&sum, 0.5F, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
    __hip_atomic_fetch_min(&low, 9 - static_cast<int>(thread()), __ATOMIC_RELAXED,
                           __HIP_MEMORY_SCOPE_WORKGROUP);
    barrier();
    __hip_atomic_fetch_add(total, sum, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    __hip_atomic_fetch_min(least, low, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

KERNEL arithmetic(const double* values, Arithmetic* out) {
    out[POSITION(x)] = compute(values[__builtin_amdgcn_workgroup_id_x()], values[thread()]);
}

// Sets flags[0], and waits for the host to set flags[1]. Then both count at once.
KERNEL contend(unsigned* flags, unsigned long long* counter, volatile unsigned char* byte,
               unsigned rounds) {
    __hip_atomic_store(&flags[0], 1U, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
    while (__hip_atomic_load(&flags[1], __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM) == 0) {
        __builtin_amdgcn_s_sleep(1);
    }
    for (unsigned i = 1; i <= rounds; ++i) {
        __hip_atomic_fetch_add(counter, 1ULL, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
        *byte = static_cast<unsigned char>(i);
    }
}

KERNEL vector_integers(const Word* words, Integers* out) {
    const unsigned row = __builtin_amdgcn_workitem_id_y();
    out[row * __builtin_amdgcn_workgroup_size_x() + thread()] =
        compute_integers(words[thread()], words[row]);
}

// All lanes have the same operands, so the compiler uses scalar instructions where there are any.
KERNEL scalar_integers(const Word* __restrict words, Integers* __restrict out) {
    const unsigned column = __builtin_amdgcn_workgroup_id_x();
    const unsigned row = __builtin_amdgcn_workgroup_id_y();
    out[row * __builtin_amdgcn_grid_size_x() + column] =
        compute_integers(words[column], words[row]);
}

KERNEL recurse(unsigned* out, unsigned depth) { *out = descend(depth); }

KERNEL recurse_under_large_frame(unsigned* out, unsigned depth) {
    volatile unsigned frame[5000];
    frame[4999 - depth] = 0;
    *out = descend(depth) + frame[4999 - depth];
}

// The rest end the process. Each takes one number.

KERNEL overflow(Word depth) { bias = descend(static_cast<unsigned>(depth)); }

KERNEL store(Word address) { *reinterpret_cast<int*>(address) = 1; }

KERNEL store_shared(Word position) {
    __attribute__((shared)) volatile int few[4];
    few[position] = 1;
}

KERNEL trap(Word) { __builtin_trap(); }

KERNEL unknown(Word) { asm volatile("s_sethalt 0"); }
