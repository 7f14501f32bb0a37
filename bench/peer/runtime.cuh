#pragma once

#include "peer.hpp"

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace bench::peer {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(std::string("the CUDA peer: ") + cudaGetErrorString(status));
    }
}

inline cudaStream_t stream() {
    static const cudaStream_t created = [] {
        cudaStream_t handle;
        check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking));
        return handle;
    }();
    return created;
}

inline void wait() {
    check(cudaGetLastError());
    check(cudaStreamSynchronize(stream()));
}

} // namespace bench::peer
