// A kernel that prints and grows a std::vector.
#include "../example.hpp"
#include "hello.hpp"

accel::Result<> greet(const example::Arguments&) {
    ACCEL_TRY(auto device, example::open_device());
    ACCEL_TRY(auto out, device.allocate<int>(8));
    ACCEL_TRY(accel::run<hello>(device, accel::Shape{accel::Grid{2}, accel::Block{4}}, out));

    ACCEL_TRY(const auto numbers, out.download());
    example::require(numbers == std::vector{100, 101, 102, 103, 104, 105, 106, 107},
                     "the threads did not write 100 to 107");
    std::puts("the threads wrote 100 to 107");
    return accel::success();
}

int main(int argc, char** argv) { return example::run(greet, argc, argv); }
