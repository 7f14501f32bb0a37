// What the tests of the emulated GPU share. They run under the script `emulate`.
#pragma once

#include <accel/accel.hpp>

#include <doctest/doctest.h>

#include <string>
#include <vector>

namespace accel::testing {

const Device& device();

/// kernels.hip, in each version of code object that was built for this GPU.
std::vector<std::string> image_paths();

template <class Test>
void on_every_image(const Test& test) {
    for (const std::string& path : image_paths()) {
        CAPTURE(path);
        test(Module::load_file(device(), path).value());
    }
}

template <class T>
Buffer<T> zeros(std::size_t count, Memory memory = Memory::device) {
    return device().allocate<T>(count, memory).value();
}

/// Runs a kernel of kernels.hip that takes one number, in a process that it is expected to end.
/// Returns what that process wrote.
std::string last_words_of(const std::string& kernel, std::uint64_t argument = 0);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

} // namespace accel::testing
