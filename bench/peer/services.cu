// Device printf, device malloc, and polling. Counts are multiples of the block size.
#include "../churn.hpp"
#include "runtime.cuh"

#include <cstdio>

namespace bench::peer {
namespace {

constexpr unsigned block = 256;

unsigned blocks_for(std::size_t count) { return static_cast<unsigned>(count / block); }

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void say_kernel() {
    printf("thread %u value %f\n", thread_number(), static_cast<float>(thread_number()) * 0.5F);
}

__global__ void allocate_kernel(std::uintptr_t* addresses) {
    addresses[thread_number()] = reinterpret_cast<std::uintptr_t>(malloc(64));
}

__global__ void free_kernel(const std::uintptr_t* addresses) {
    free(reinterpret_cast<void*>(addresses[thread_number()]));
}

__global__ void churn_kernel(std::uint32_t* intact) {
    intact[thread_number()] = churn(thread_number());
}

struct Mailbox {
    alignas(128) volatile int question;
    alignas(128) volatile int answer;
};

__global__ void ping_kernel(Mailbox* mailbox, int trips, int* result) {
    int value = 0;
    for (int i = 0; i < trips; ++i) {
        mailbox->question = value;
        __threadfence_system();
        for (const int asked = value; value == asked;) {
            value = mailbox->answer;
        }
    }
    *result = value;
}

} // namespace

void set_printf_fifo(std::size_t bytes) {
    check(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, bytes));
}
void set_heap(std::size_t bytes) { check(cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes)); }

void say(std::size_t lines) {
    say_kernel<<<blocks_for(lines), block, 0, stream()>>>();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

void allocate_blocks(std::uintptr_t* addresses, std::size_t count) {
    allocate_kernel<<<blocks_for(count), block, 0, stream()>>>(addresses);
    wait();
}

void free_blocks(const std::uintptr_t* addresses, std::size_t count) {
    free_kernel<<<blocks_for(count), block, 0, stream()>>>(addresses);
    wait();
}

void churn_heap(std::uint32_t* intact, std::size_t count) {
    churn_kernel<<<blocks_for(count), block, 0, stream()>>>(intact);
    wait();
}

void ping(int trips, int* result) {
    static Mailbox* const mailbox = [] {
        Mailbox* pinned = nullptr;
        check(cudaMallocHost(&pinned, sizeof(Mailbox)));
        return pinned;
    }();
    mailbox->question = -1;
    mailbox->answer = 0;
    ping_kernel<<<1, 1, 0, stream()>>>(mailbox, trips, result);
    check(cudaGetLastError());
    for (int i = 0; i < trips; ++i) {
        while (mailbox->question != i) {
        }
        mailbox->answer = i + 1;
    }
    wait();
}

} // namespace bench::peer
