#include "elsewhere.hpp"

#include <accel/accel.hpp>

#include <iostream>
#include <stdexcept>

namespace elsewhere {

void extend(std::vector<int>& numbers, int which) {
    numbers.push_back(static_cast<int>(accel::index()));
    numbers.push_back(prime(which));
}

// No kernel reaches what follows, and none of it works on a GPU.

int times_constructed() {
    static int count = 0;
    return count++;
}
const int first_construction = times_constructed();

void greet(const accel::Device& device) {
    std::cout << device.name();
    throw std::runtime_error("only on the host");
}

} // namespace elsewhere
