// What is compared with Thrust. The examples' twins have memory of their own.
#pragma once

#include "../../examples/particles/model.hpp"

#include <functional>
#include <vector>

namespace bench::peer {

double dot(const double* a, const double* b, std::size_t count);
std::vector<double> solve(int side, const std::function<bool(double)>& goes_on);
std::vector<::particles::Atom> simulate(int side,
                                        const std::function<bool(::particles::Energy)>& goes_on);

} // namespace bench::peer
