#include "elsewhere.hpp"

#include <accel/accel.hpp>

#include <iostream>
#include <mutex>
#include <stdexcept>

namespace elsewhere {

void extend(std::vector<int>& numbers, int which) {
    numbers.push_back(static_cast<int>(accel::index()));
    numbers.push_back(prime(which));
}

// No kernel reaches what follows, and none of it works on a GPU.

inline const std::string greeting(100, '!');
static thread_local int greeted = 0;
std::mutex greeting_mutex;

void greet(const accel::Device& device) {
    const std::lock_guard lock(greeting_mutex);
    std::cout << device.name() << greeting << ++greeted;
    throw std::runtime_error("only on the host");
}

} // namespace elsewhere
