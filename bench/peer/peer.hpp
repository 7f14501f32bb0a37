// The vendor's way, on the CUDA runtime's device 0. Each call waits for its work, and throws if it
// fails. The runtime and accel share the primary context, so both sides use the same buffers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench::peer {

struct Arrays {
    const float* a;
    const float* b;
    float* c;
    std::size_t count;
};

/// Launches of one wave, with `<<<>>>`, and then one wait.
void launch_steps(Arrays arrays, int launches);
/// cuLaunchKernel and cuStreamSynchronize, each time.
void run_steps(Arrays arrays, int runs);
/// Opens the device, and returns whether a kernel ran on it.
bool first_kernel();

void allocate_and_free(std::size_t bytes, int times);
void upload(float* to, const float* from, std::size_t count);
void download(float* to, const float* from, std::size_t count);
/// From a to c.
void copy(Arrays arrays);

void add(Arrays arrays);
/// The 7-point stencil, on the inside of a cube.
void smooth(const float* in, float* out, int side);
/// Allocates CUB's temporary storage for up to `count` elements, outside the timings.
void prepare_cub(std::size_t count);
void transform(Arrays arrays);
void reduce(Arrays arrays);
void scan(Arrays arrays);

/// These two come before any kernel that prints or allocates.
void set_printf_fifo(std::size_t bytes);
void set_heap(std::size_t bytes);
void say(std::size_t lines);
void allocate_blocks(std::uintptr_t* addresses, std::size_t count);
void free_blocks(const std::uintptr_t* addresses, std::size_t count);
void churn_heap(std::uint32_t* intact, std::size_t count);
/// A kernel has the host increment a number `trips` times, by polling pinned memory.
void ping(int trips, int* result);

bool is_pinned(const void* address);

} // namespace bench::peer
