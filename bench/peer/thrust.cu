#include "thrust.hpp"

#include "simulate.cuh"
#include "solve.cuh"

#include <thrust/inner_product.h>

namespace bench::peer {

double dot(const double* a, const double* b, std::size_t count) {
    return thrust::inner_product(pooled(), a, a + count, b, 0.0);
}

std::vector<double> solve(int side, const std::function<bool(double)>& goes_on) {
    return cg::solve(side, goes_on);
}

std::vector<particles::Atom> simulate(int side,
                                      const std::function<bool(particles::Energy)>& goes_on) {
    return particles::simulate(side, goes_on);
}

} // namespace bench::peer
