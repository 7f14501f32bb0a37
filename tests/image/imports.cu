// Calls one function that another file must define, and some that the driver does.
#include <cassert>
#include <cstdio>

extern "C" __device__ int elsewhere(int value);

__global__ void caller(int** out) {
    assert(out != nullptr);
    free(*out);
    *out = static_cast<int*>(malloc(4));
    printf("%d\n", elsewhere(1));
}
