// What elsewhere.cpp and further.cpp define. Both are ordinary sources of the test program.
#pragma once

#include <vector>

namespace elsewhere {

extern const int primes[4];

/// Appends the calling thread's index, and then a prime.
void extend(std::vector<int>& numbers, int which);
int prime(int which);

} // namespace elsewhere
