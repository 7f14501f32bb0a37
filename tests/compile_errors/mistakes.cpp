// Compiles as it stands. Each MISTAKE_ macro swaps one right line for a wrong one.
#include <accel/accel.hpp>

inline void scale(accel::Span<float> values, int factor) {
#if defined(MISTAKE_format_count)
    accel::println("{} {}", factor);
#elif defined(MISTAKE_format_type)
    accel::println("{:x}", values[0]);
#elif defined(MISTAKE_unprintable)
    struct Opaque {};
    accel::println("{}", Opaque{});
#else
    accel::println("{:x} {:.2f}", factor, values[0]);
#endif
}
#ifndef MISTAKE_undeclared
ACCEL_KERNEL(scale);
#endif

accel::Result<> start(const accel::Device& device, accel::Buffer<float>& values) {
    const accel::Threads threads{values.size()};
#if defined(MISTAKE_argument_type)
    return accel::run<scale>(device, threads, values, 2.5);
#elif defined(MISTAKE_swapped)
    return accel::run<scale>(device, threads, 2, values);
#elif defined(MISTAKE_element_type)
    return accel::run<scale>(device, threads, accel::Buffer<double>(), 2);
#elif defined(MISTAKE_argument_count)
    return accel::run<scale>(device, threads, values);
#elif defined(MISTAKE_const)
    return accel::run<scale>(device, threads, std::as_const(values), 2);
#elif defined(MISTAKE_host_container)
    std::vector<float> host(4);
    return accel::run<scale>(device, threads, host, 2);
#else
    return accel::run<scale>(device, threads, values, 2);
#endif
}
