// The memory of every `extern __shared__` array on the CPU. Only a file that has one links this,
// and it is inline so that a program has one copy: each of its threads pays for a thread-local.
#include <accel/detail/cpu_block.hpp>

extern "C" {
alignas(128) [[gnu::used]] inline thread_local std::byte
    accel_extern_shared[accel::detail::cpu_shared_bytes];

[[gnu::used]] inline void accel_initialise_extern_shared() {}
}
