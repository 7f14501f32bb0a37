// The ways from core into a kernel file's own copy of the device library.
#include "../runtime.hpp"

#include <accel/panic.hpp>

namespace accel::detail {

// lambda_file.hpp defines this.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] void accel_print_text(const char* text,
                                                                          std::size_t length);

extern const CpuRuntime this_runtime;
constinit const CpuRuntime this_runtime{
    .fail_launch = fail_launch,
    .this_thread = target::this_thread,
    .wait_at = target::wait_at,
    .shared_array =
        [](std::size_t bytes, std::size_t alignment, SharedKey key, const char* file, u32 line) {
            return target::shared_array(bytes, alignment, key, {file, line});
        },
    .fail = [](Fault fault, const char* file, u32 line, u64 a,
               u64 b) { fail_with(fault, {file, line}, a, b); },
    .panic = [](const char* text, std::size_t length, const char* file,
                u32 line) { panic_at({file, line}, "{}", std::string_view(text, length)); },
    .print = accel_print_text,
};

} // namespace accel::detail
