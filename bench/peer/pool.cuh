// What a tuned Thrust program passes to each call.
#pragma once

#include "runtime.cuh"

#include <thrust/execution_policy.h>

#include <functional>
#include <map>
#include <vector>

namespace bench::peer {

/// Keeps Thrust's temporaries for reuse, until the process ends.
class Pool {
public:
    using value_type = char;

    char* allocate(std::ptrdiff_t bytes) {
        char* memory = nullptr;
        if (const auto found = idle_.lower_bound(bytes); found != idle_.end()) {
            memory = found->second;
            idle_.erase(found);
        } else {
            check(cudaMalloc(&memory, bytes));
            sizes_[memory] = bytes;
        }
        return memory;
    }

    void deallocate(char* memory, std::size_t) { idle_.emplace(sizes_[memory], memory); }

private:
    std::multimap<std::ptrdiff_t, char*> idle_;
    std::map<char*, std::ptrdiff_t> sizes_;
};

/// With this, only the calls that return a value wait.
inline auto pooled() {
    static Pool pool;
    return thrust::cuda::par_nosync(pool);
}

} // namespace bench::peer
