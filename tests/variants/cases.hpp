// What the generated kernels stand on.
#pragma once

#include <accel/kernel.hpp>

#include <algorithm>

namespace edges {

template <class T, class E>
struct Arguments {
    accel::Span<const E> a;
    accel::Span<const E> b;
    accel::Span<const int> table;
    /// A thread reads only the slot that it writes, so this may be `out`.
    accel::Span<const E> own;
    accel::Span<E> out;
    T n;
    T m;
    /// Of the launch, in threads.
    int width;
    int height;
};

/// The running thread's position. edges.cpp has the same for the host.
struct Here {
    static unsigned global(unsigned accel::Dim3::* axis) {
        return accel::block_index().*axis * accel::block_size().*axis + accel::thread_index().*axis;
    }
    static unsigned x() { return global(&accel::Dim3::x); }
    static unsigned y() { return global(&accel::Dim3::y); }
    static unsigned z() { return global(&accel::Dim3::z); }
    static std::uint64_t index() { return accel::index(); }
    static unsigned rank() { return accel::thread_rank(); }
};

template <class Case>
void on_device(Arguments<typename Case::T, typename Case::E> arguments) {
    Case::body(Here(), arguments);
}

} // namespace edges
