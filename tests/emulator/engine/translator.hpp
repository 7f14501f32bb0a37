// Turns machine code into steps, by asking the Python program in worker/.
#pragma once

#include "step.hpp"

#include <cstddef>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>

namespace accel::testing::engine {

/// An instruction's steps. They do not depend on where it lies.
struct Instruction {
    std::string name;
    std::string encoding;
    std::uint32_t wave_width = 0;
    std::vector<Step> steps;
};

/// One serves every queue, from any thread. It keeps what it has translated for good.
class Translator {
public:
    /// Starts the worker, which ends when this process does. `processor` is a name like gfx1100.
    Translator(const std::string& python, const std::string& worker, const std::string& processor);

    /// The instruction at the start of `code`. Throws a Fault that names it if it cannot run.
    const Instruction& translate(std::span<const std::byte> code, std::uint32_t wave_width);

private:
    Instruction ask_worker(const std::string& request);
    Step receive_step();
    /// Reads a length, and then that many bytes.
    std::string receive();
    void receive_into(void* place, std::size_t bytes) const;
    Routine make_executable(const std::string& code);

    std::mutex mutex_;
    int socket_ = -1;
    /// By the wave's width, as one byte, followed by the encoding.
    std::unordered_map<std::string, Instruction> known_;
    std::map<std::string, Routine> routines_;
};

} // namespace accel::testing::engine
