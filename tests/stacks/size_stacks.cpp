// `size_stacks IN OUT BYTES` writes the code object as the HIP backend would hand it to HIP 6.3.
#include "../../backends/hip/hip_stacks.hpp"
#include "code/image/image.hpp"

#include <fstream>

int main(int argc, char** argv) {
    using namespace accel::detail;
    if (argc != 4) {
        return 2;
    }
    const auto file = read_image_file(argv[1]).value();
    const auto sized = hip::size_stacks(file, {.recursion_bytes = std::stoul(argv[3])}).value();
    std::ofstream out(argv[2], std::ios::binary);
    out.write(reinterpret_cast<const char*>(sized.bytes.data()), std::ssize(sized.bytes));
    return out.flush() ? 0 : 1;
}
