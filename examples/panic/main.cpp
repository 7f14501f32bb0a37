// Three ways for a kernel to fail. Each gives the host an Error and leaves the device usable.
#include "../example.hpp"
#include "divide.hpp"

accel::Result<std::vector<int>> divide_60(const accel::Device& device, std::size_t threads,
                                          const std::vector<int>& by) {
    ACCEL_TRY(const auto divisors, device.upload(by));
    ACCEL_TRY(auto quotients, device.allocate<int>(by.size()));
    ACCEL_TRY(accel::run<divide>(device, accel::Threads{threads}, 60, divisors, quotients));
    return quotients.download();
}

void show_panic(const std::string& title, const accel::Result<std::vector<int>>& result) {
    example::require(!result, title + " went unnoticed");
    example::require(result.error().kind() == accel::ErrorKind::panic, result.error().message());
    std::printf("\n%s:\n%s\n", title.c_str(), result.error().message().c_str());
}

accel::Result<> fail_and_recover(const example::Arguments&) {
    ACCEL_TRY(auto device, example::open_device());
    show_panic("a call of panic", divide_60(device, 4, {1, 2, 0, 4}));
    show_panic("a failed assertion", divide_60(device, 4, {1, 7, 3, 4}));
    show_panic("an index out of range", divide_60(device, 5, {1, 2, 3, 4}));

    ACCEL_TRY(const auto quotients, divide_60(device, 4, {1, 2, 3, 4}));
    example::require(quotients == std::vector{60, 30, 20, 15}, "the quotients are wrong");
    std::puts("\nthe next launch gives the right result");
    return accel::success();
}

int main(int argc, char** argv) { return example::run(fail_and_recover, argc, argv); }
