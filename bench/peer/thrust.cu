// The solver is a tuned Thrust program: its temporaries come from a pool, and only the
// calls that return a value wait.
#include "../measure.hpp"
#include "../workloads/matrix27.hpp"
#include "runtime.cuh"
#include "thrust.hpp"

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/scan.h>

#include <map>

namespace bench::peer {
namespace {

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

auto pooled() {
    static Pool pool;
    return thrust::cuda::par_nosync(pool);
}

template <class Body>
void for_each_row(int rows, Body body) {
    thrust::for_each_n(pooled(), thrust::counting_iterator<int>(0), rows, body);
}

} // namespace

cg::Solution solve_with_thrust(int side) {
    const int n = side * side * side;
    thrust::device_vector<int> starts(n + 1);
    int* start = starts.data().get();
    for_each_row(n,
                 [=] __device__(int i) { cg::stencil(i, side, [&](int, double) { ++start[i]; }); });
    thrust::exclusive_scan(pooled(), start, start + n + 1, start);

    thrust::device_vector<int> columns(starts.back());
    thrust::device_vector<double> values(columns.size()), xs(n), rs(n), ps(n), qs(n);
    int* column = columns.data().get();
    double* value = values.data().get();
    double* x = xs.data().get();
    double* r = rs.data().get();
    double* p = ps.data().get();
    double* q = qs.data().get();
    for_each_row(n, [=] __device__(int i) {
        int at = start[i];
        cg::stencil(i, side, [&](int j, double entry) {
            column[at] = j;
            value[at++] = entry;
            r[i] += entry;
        });
    });
    thrust::copy(rs.begin(), rs.end(), ps.begin());

    const auto multiply_row = [=] __device__(int i) {
        double sum = 0;
        for (int j = start[i], end = start[i + 1]; j < end; ++j) {
            sum += value[j] * p[column[j]];
        }
        q[i] = sum;
    };
    const auto dot = [&](double* a, double* b) {
        return thrust::inner_product(pooled(), a, a + n, b, 0.0);
    };
    const auto axpy = [&](double a, double* u, double* v, double* out) {
        thrust::transform(pooled(), u, u + n, v, out,
                          [=] __device__(double left, double right) { return a * left + right; });
    };

    cg::Solution solution;
    double rr = dot(r, r);
    const double goal = cg::reduction * rr;
    while (rr > goal && solution.seconds.size() < cg::iteration_limit) {
        solution.seconds.push_back(seconds_of([&] {
            for_each_row(n, multiply_row);
            const double pq = dot(p, q);
            axpy(rr / pq, p, x, x);
            axpy(-rr / pq, q, r, r);
            const double next = dot(r, r);
            axpy(next / rr, p, r, p);
            rr = next;
        }));
    }
    solution.x.resize(n);
    check(cudaMemcpy(solution.x.data(), x, n * sizeof(double), cudaMemcpyDeviceToHost));
    return solution;
}

} // namespace bench::peer
