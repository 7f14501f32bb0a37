// The self-test's kernels that print, allocate and call the host.
#pragma once

#include <accel/kernel.hpp>

#include <numeric>
#include <vector>

namespace accel::tool::kernels {

inline void greet() { println("thread {} of {}, {:.1f}", index(), "many", 0.5); }
ACCEL_KERNEL(greet);

/// The sum from 1 to the thread's index, in a vector that grows.
inline void sum_on_heap(Span<int> sums) {
    std::vector<int> terms;
    while (terms.size() < index()) {
        terms.push_back(static_cast<int>(terms.size()) + 1);
    }
    sums[index()] = std::accumulate(terms.begin(), terms.end(), 0);
}
ACCEL_KERNEL(sum_on_heap);

inline void ask_host(Span<int> answers, HostFunction<int(int)> ask) {
    answers[index()] = ask(static_cast<int>(index()));
}
ACCEL_KERNEL(ask_host);

} // namespace accel::tool::kernels
