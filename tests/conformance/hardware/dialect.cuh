// Kernels in CUDA's own spelling. Those that take a Verdict check themselves, against values that
// CUDA's manual gives.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
// NOLINTBEGIN(bugprone-narrowing-conversions,misc-redundant-expression)

namespace cg = cooperative_groups;

namespace ported {

struct Verdict {
    /// It stays 0, but no compiler knows that.
    int zero;
    int failed_line;
    int checks;
};

#define EXPECT(...)                                                                                \
    (atomicAdd(&verdict->checks, 1), atomicMax(&verdict->failed_line, (__VA_ARGS__) ? 0 : __LINE__))

__global__ void positions(uint4* out) {
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const dim3 block = blockIdx;
    const unsigned rank = (block.z * gridDim.y + block.y) * gridDim.x + block.x;
    out[rank * cg::this_thread_block().size() + thread] =
        make_uint4(threadIdx.y, threadIdx.z, blockIdx.z, cg::this_grid().thread_rank());
}

template <class T>
__device__ T* dynamic_memory() {
    extern __shared__ unsigned char raw_memory[];
    return reinterpret_cast<T*>(raw_memory);
}

/// Each instance has its own array.
template <int Tag>
__device__ __forceinline__ int* own_array() {
    __shared__ int own[64];
    return own;
}

__device__ __noinline__ inline int& counted() {
    static __shared__ int count;
    return count;
}

__shared__ int at_file_scope[64];
extern __shared__ int also_dynamic[];

struct Pair {
    __device__ Pair() {} // NOLINT(modernize-use-equals-default)
    int first, second;
};

/// For blocks of 64 threads, with an int of dynamic memory for each.
__global__ void __launch_bounds__(64, 2) shared_memory(Verdict* verdict) {
    __shared__ float2 tile[8][9];
    volatile __shared__ int flag;
    __shared__ __align__(64) char aligned[3];
    __shared__ Pair pair;
    extern __shared__ int dynamic[];
    const int t = threadIdx.x;
    const int base = blockIdx.x * 1000;
    const auto fill = [&] { tile[t / 8][t % 8] = make_float2(base + t, -t); };
    fill();
    dynamic[t] = base + 2 * t;
    at_file_scope[t] = base + 3 * t;
    own_array<0>()[t] = base + 4 * t;
    own_array<1>()[t] = base + 5 * t;
    if (t == 7) {
        flag = counted() = pair.second = base + 6;
    }
    __syncthreads();
    const int other = 63 - t;
    EXPECT(tile[other / 8][other % 8].x == base + other);
    EXPECT(dynamic_memory<int>()[other] == base + 2 * other);
    EXPECT(also_dynamic[other] == base + 2 * other);
    EXPECT(at_file_scope[other] == base + 3 * other);
    EXPECT(own_array<0>()[other] == base + 4 * other);
    EXPECT(own_array<1>()[other] == base + 5 * other);
    EXPECT(flag == base + 6 && counted() == base + 6 && pair.second == base + 6);
    EXPECT((reinterpret_cast<size_t>(aligned) + verdict->zero) % 64 == 0);
    EXPECT(__syncthreads_count(t % 3 == 0) == 22);
    EXPECT(__syncthreads_or(t == 63) != 0);
    EXPECT(__syncthreads_and(t != 40) == 0);
}

namespace {

/// It is simple enough for the CPU's variants.
__global__ void reverse_blocks(const int* __restrict__ in, int* __restrict__ out) {
    extern __shared__ int staged[];
    __shared__ int first;
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = in[i];
    if (threadIdx.x == 0) {
        first = in[i];
    }
    __syncthreads();
    out[i] = staged[blockDim.x - 1 - threadIdx.x] + first;
}

} // namespace

__global__ void warps(Verdict* verdict) {
    constexpr unsigned full = 0xffffffff;
    const int t = threadIdx.x;
    const int lane = t % warpSize;
    const int start = t - lane;
    EXPECT(warpSize == 32);
    EXPECT(__shfl_sync(full, t, 35) == start + 3);
    EXPECT(__shfl_sync(full, t, 9, 8) == t / 8 * 8 + 1);
    EXPECT(__shfl_up_sync(full, t, 3) == (lane < 3 ? t : t - 3));
    EXPECT(__shfl_up_sync(full, t, 1, 4) == (t % 4 == 0 ? t : t - 1));
    EXPECT(__shfl_down_sync(full, t + 0.5, 5) == (lane > 26 ? t : t + 5) + 0.5);
    EXPECT(__shfl_down_sync(full, t, 2, 16) == (t % 16 > 13 ? t : t + 2));
    EXPECT(__shfl_xor_sync(full, 1LL << 40 | t, 17) == (1LL << 40 | (t ^ 17)));
    // A lane can read an earlier group's, but not a later one's.
    EXPECT(__shfl_xor_sync(full, t, 8, 8) == (t & 8 ? t ^ 8 : t));
    EXPECT(__ballot_sync(full, lane % 4 == start / 32 % 4) == 0x11111111U << start / 32 % 4);
    EXPECT((__any_sync(full, t == 40) != 0) == (start == 32));
    EXPECT((__all_sync(full, t != 3) != 0) == (start != 0));
    EXPECT(__match_any_sync(full, lane / 8) == 0xffU << lane / 8 * 8);
    int same = 0;
    EXPECT(__match_all_sync(full, start, &same) == full && same != 0);
    EXPECT(__reduce_add_sync(full, t) == 32 * start + 496);
    EXPECT(__reduce_min_sync(full, 5 - t) == 5 - start - 31);

    const unsigned odd = __ballot_sync(full, lane % 2);
    if (lane % 2 != 0) {
        EXPECT(__shfl_sync(odd, t, 31) == start + 31);
        EXPECT(__reduce_or_sync(odd, 1U << lane) == 0xaaaaaaaa);
    }
    __shared__ int exchange[128];
    exchange[t] = t;
    __syncwarp();
    EXPECT(exchange[t ^ 31] == (t ^ 31));
}

/// Each lane that is active takes a ticket, with one atomic operation for all of them.
__global__ void take_tickets(int* counter, int* tickets) {
    if (threadIdx.x % 3 != 0) {
        const cg::coalesced_group active = cg::coalesced_threads();
        int first = 0;
        if (active.thread_rank() == 0) {
            first = atomicAdd(counter, active.size());
            atomicAdd(counter + 1, 1);
        }
        tickets[threadIdx.x] = active.shfl(first, 0) + active.thread_rank();
    }
}

__device__ inline int sum_of(const cg::thread_group& group, int* room, int value) {
    room[group.thread_rank()] = value;
    group.sync();
    int sum = 0;
    for (unsigned i = 0; i < group.size(); ++i) {
        sum += room[i];
    }
    cg::sync(group);
    return sum;
}

__global__ void groups(Verdict* verdict) {
    __shared__ int room[128];
    const cg::thread_block block = cg::this_thread_block();
    const int t = block.thread_rank();
    EXPECT(sum_of(block, room, t) == 127 * 64);
    EXPECT(sum_of(cg::tiled_partition(block, 4), room + t / 4 * 4, t) == t / 4 * 16 + 6);

    const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    const auto tile = cg::tiled_partition<8>(warp);
    EXPECT(warp.meta_group_rank() == t / 32 && warp.meta_group_size() == 4);
    EXPECT(tile.thread_rank() == t % 8 && tile.meta_group_rank() == t % 32 / 8);
    EXPECT(tile.shfl(t, 2) == t / 8 * 8 + 2);
    EXPECT(tile.shfl_down(t, 1) == (t % 8 == 7 ? t : t + 1));
    EXPECT(tile.ballot(t % 8 == t / 8 % 8) == 1U << t / 8 % 8);
    EXPECT(cg::reduce(warp, t, cg::plus<int>()) == t / 32 * 1024 + 496);
    EXPECT(cg::reduce(tile, t, cg::greater<int>()) == (t | 7));
    EXPECT(cg::inclusive_scan(tile, 2) == t % 8 * 2 + 2);
    EXPECT(cg::exclusive_scan(warp, 3) == t % 32 * 3);
    const cg::coalesced_group alike = cg::labeled_partition(tile, t % 2);
    EXPECT(cg::reduce(alike, t, cg::plus<int>()) == 4 * (t / 8 * 8 + t % 2) + 12);
    // Only some tiles of each warp come here.
    if (t / 8 % 3 == 1) {
        EXPECT((tile.any(t == 33) != 0) == (t / 8 == 4));
    }
}

__global__ void integers(Verdict* verdict) {
    const int z = verdict->zero;
    EXPECT(__popc(0xf0f00001U + z) == 9 && __popcll((3ULL << 62) + z) == 2);
    EXPECT(__clz(z) == 32 && __clz(1 + z) == 31 && __clzll(-1 + z) == 0);
    EXPECT(__ffs(z) == 0 && __ffs(40 + z) == 4 && __ffsll((1LL << 40) + z) == 41);
    EXPECT(__brev(0x12345678 + z) == 0x1e6a2c48 && __brevll(6 + z) == 3ULL << 61);
    EXPECT(__byte_perm(0x33221100 + z, 0xf7665544, 0x7150 + z) == 0xf7115500);
    EXPECT(__funnelshift_l(0x80000001 + z, 2, 33 + z) == 5);
    EXPECT(__funnelshift_rc(1 + z, 2, 40 + z) == 2 && __funnelshift_r(4 + z, 1, 2) == 0x40000001);
    EXPECT(__mul24(0x7fffffe + z, 3) == -6 && __umul24(0x1000002 + z, 3) == 6);
    EXPECT(__mulhi(-3 + z, 1 << 30) == -1 && __umulhi(~0U + z, 5) == 4);
    EXPECT(__umul64hi(~0ULL + z, 7) == 6 && __mul64hi(-1 + z, 7) == -1);
    EXPECT(__hadd(INT_MAX + z, INT_MAX - 1) == INT_MAX - 1 && __urhadd(~0U + z, 2U) == 0x80000001);
    EXPECT(__sad(-5 + z, 3, 1) == 9 && __usad(2 + z, 7, 1) == 6);
    EXPECT(__dp4a(0x01ff0203 + z, 0x01020304, 10) == 27 && __dp4a(0xff00U + z, 0x200U, 1U) == 511);
    EXPECT(min(-1 + z, 2U) == 2 && max(1 + z, -2) == 1 && min(2.5F + z, 3.0) == 2.5);
    EXPECT(max(nanf("") + z, 1.0F) == 1 && __ldg(&verdict->zero) == 0);
    const uchar4 bytes = make_uchar4(1, 2, 3, 4 + z);
    EXPECT(bytes.w == 4 && sizeof(int3) == 12 && alignof(uchar4) == 4 && alignof(double2) == 16);
}

__global__ void floats(Verdict* verdict) {
    const float z = verdict->zero;
    const auto near = [](double got, double wanted) { return fabs(got - wanted) < 2e-6; };
    EXPECT(__float2int_rn(2.5F + z) == 2 && __float2int_rn(3.5F + z) == 4);
    EXPECT(__float2int_rd(-0.5F + z) == -1 && __float2int_ru(0.1F + z) == 1);
    EXPECT(__float2int_rz(3e9F + z) == INT_MAX && __float2int_rz(-3e9F + z) == INT_MIN);
    EXPECT(__float2uint_rz(-1 + z) == 0 && __float2int_rn(nanf("") + z) == 0);
    EXPECT(__double2ll_rd(-1e15 - 0.5 + z) == -1000000000000001);
    EXPECT(__float_as_int(1 + z) == 0x3f800000 && __double2hiint(-2.0 + z) == INT_MIN / 2);
    EXPECT(__hiloint2double(0x3ff00000, -1 + verdict->zero) == 1 + 0x1p-20 - 0x1p-52);
    EXPECT(__saturatef(2 + z) == 1 && __saturatef(-1 + z) == 0 && __saturatef(nanf("") + z) == 0);
    // Fused, each would keep the product's last bit.
    const float x = 1 + 0x1p-12F + z;
    EXPECT(__fmul_rn(x, x) - (1 + 0x1p-11F) == 0 && __fmaf_rn(x, x, -1 - 0x1p-11F) == 0x1p-24F);
    EXPECT(__fadd_rn(x * (1 + 0x1p-12F), -1 - 0x1p-11F) == 0);
    EXPECT(near(__expf(1 + z), 2.718281828) && near(__logf(2 + z), 0.693147181));
    EXPECT(near(__sinf(1 + z), 0.841470985) && near(__cosf(1 + z), 0.540302306));
    EXPECT(near(__powf(2 + z, 0.5F), 1.414213562) && near(__fdividef(1 + z, 3), 0.333333333));
    EXPECT(near(rsqrtf(4 + z), 0.5) && near(rsqrt(0.25 + z), 2) && near(rcbrtf(8 + z), 0.5));
    EXPECT(sinpif(1e6F + z) == 0 && cospi(3.0 + z) == -1 && near(sinpi(-0.75 + z), -0.707106781));
    EXPECT(near(normcdff(1 + z), 0.841344746) && sizeof(sqrt(z)) == 4 && abs(-1.5F + z) == 1.5F);
}

__global__ void narrow_floats(Verdict* verdict) {
    const float z = verdict->zero;
    const half big = __float2half(2048 + z);
    const half one = 1 + z;
    // Each step rounds.
    EXPECT(__half2float(big + one + one) == 2048 && __hadd(one, one) == half(2));
    EXPECT(__half_as_ushort(__hdiv(one, half(3))) == 0x3555 && __hlt(__hneg(one), one));
    const half x = 1 + 0x1p-10F + z;
    EXPECT(__half2float(__hfma(x, x, half(-1 - 0x1p-9F))) == 0x1p-20F);
    EXPECT(__half2float(__hsub(__hmul_rn(x, x), half(1 + 0x1p-9F))) == 0);
    half2 pair = __floats2half2_rn(1 + z, 2);
    pair += __hfma2(pair, __float2half2_rn(3), __lowhigh2highlow(pair));
    EXPECT(__low2float(pair) == 6 && __half22float2(pair).y == 9);
    EXPECT(__high2float(__hmax2(pair, __float2half2_rn(7))) == 9 && __hisinf(-big * big) == -1);
    EXPECT(__half2float(__shfl_xor_sync(0xffffffff, half(threadIdx.x), 1)) == (threadIdx.x ^ 1));

    const __nv_bfloat16 wide = __float2bfloat16(257 + z);
    EXPECT(__bfloat162float(wide * wide) == 65536 && __bfloat162float(hsqrt(wide)) == 16);
    const __nv_bfloat162 both = __floats2bfloat162_rn(259 + z, -3);
    EXPECT(__low2float(both) == 260 && __high2float(__hmul2(both, both)) == 9);
}

struct Totals {
    int sum, least, greatest, swapped;
    unsigned up, down, bits;
    unsigned long long wide;
    float real;
    double precise;
    half2 halves;
    __nv_bfloat16 brain;
    unsigned short narrow;
};

__global__ void atomics(Totals* totals) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicSub(&totals->sum, i);
    atomicMin(&totals->least, -i);
    atomicMax_system(&totals->greatest, i);
    atomicInc(&totals->up, 16);
    atomicDec(&totals->down, 16);
    atomicXor(&totals->bits, 1U << i % 31);
    atomicAdd(&totals->wide, 1ULL << 32);
    atomicAdd(&totals->real, 0.5F);
    atomicAdd(&totals->precise, 0.25);
    atomicAdd(&totals->halves, __floats2half2_rn(1, -2));
    atomicAdd(&totals->brain, __float2bfloat16(1));
    for (int seen = 0, old = 0; (old = atomicCAS(&totals->swapped, seen, seen + 3)) != seen;) {
        seen = old;
    }
    atomicCAS(&totals->narrow, 0, 9);
}

__constant__ float weights[2][2] = {{1, 2}, {3, 4}};
static __constant__ int never_set[2] = {10, 20};
__device__ unsigned launches = 5;

__global__ void weigh(float* out) {
    out[threadIdx.x] = weights[threadIdx.x / 2][threadIdx.x % 2] + never_set[threadIdx.x % 2];
    if (threadIdx.x == 0) {
        ++launches;
    }
}

/// Each block reads what the next one wrote.
__global__ void pass_around(int* values) {
    const cg::grid_group grid = cg::this_grid();
    const int next = values[(grid.thread_rank() + blockDim.x) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = next;
}

__global__ void brighten(cudaTextureObject_t image, cudaSurfaceObject_t out, float* fractions) {
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    uchar4 texel = tex2D<uchar4>(image, x + 0.5F, y + 0.5F);
    fractions[y * blockDim.x + x] = tex2D<float4>(image, x, y).y;
    texel.x += surf2Dread<uchar4>(out, -4, y, cudaBoundaryModeZero).x + 1;
    surf2Dwrite(texel, out, 4 * x, y);
}

__global__ void shuffle_in_width(int* out, int width) { *out = __shfl_sync(1, 0, 0, width); }

#ifndef __NVCC__
/// What only HIP has.
__global__ void hip_forms(Verdict* verdict) {
    HIP_DYNAMIC_SHARED(float4, points)
    const int t = hipThreadIdx_x;
    points[t] = 2 * make_float4(t, 1, 2, 3) - make_float4(1, 1, 1, 1);
    points[t] /= 2;
    EXPECT(-points[t] == make_float4(0.5F - t, -0.5F, -1.5F, -2.5F));
    __syncthreads();
    int sum = t;
    if (__lane_id() < 16) {
        for (int step = 8; step > 0; step /= 2) {
            sum += __shfl_xor(sum, step);
        }
    }
    const int total = __shfl(sum, 0);
    const unsigned long long votes = __ballot(t % 32 < 3);
    EXPECT(total == t / 32 * 512 + 120 && votes == 7);
}

ACCEL_KERNEL(positions);
ACCEL_KERNEL(shared_memory);
ACCEL_KERNEL(reverse_blocks);
ACCEL_KERNEL(warps);
ACCEL_KERNEL(take_tickets);
ACCEL_KERNEL(groups);
ACCEL_KERNEL(integers);
ACCEL_KERNEL(floats);
ACCEL_KERNEL(narrow_floats);
ACCEL_KERNEL(atomics);
ACCEL_KERNEL(weigh);
ACCEL_GLOBAL(weights);
ACCEL_GLOBAL(launches);
ACCEL_KERNEL(pass_around);
ACCEL_KERNEL(brighten);
ACCEL_KERNEL(shuffle_in_width);
ACCEL_KERNEL(hip_forms);
#endif

} // namespace ported

// NOLINTEND(bugprone-narrowing-conversions,misc-redundant-expression)
#pragma GCC diagnostic pop
