// The kernel file that goes with each file of accel_add_sources. It has no kernel, but it gives
// that file its bundle and a copy of the device library.
#pragma once

#include <accel/kernel.hpp>

namespace accel::detail {

extern "C" void accel_print_text(const char* text, std::size_t length) {
    accel::print("{}", std::string_view(text, length));
}

extern "C" const LambdaFile ACCEL_DETAIL_LAMBDA_FILE = {&this_kernel_file, &this_runtime};

} // namespace accel::detail
