// Runs work in a process of its own, because a broken driver may hang or abort whoever calls it.
#pragma once

#include <accel/result.hpp>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace accel::tool {

/// What the work tells its parent. It arrives even if the process is then killed.
struct Message {
    std::string topic;
    std::string text;
};

struct ChildOutcome {
    enum class End { exited, timed_out, died };

    End end = End::exited;
    /// Such as "the process was ended by signal 6 (Aborted)". Empty if it exited with 0.
    std::string cause;
    std::vector<Message> messages;
    /// What it wrote to its standard output and error.
    std::string output;
};

using Tell = std::function<void(const Message&)>;

/// The caller must have started no thread and loaded no driver.
Result<ChildOutcome> run_in_child(const std::function<void(const Tell&)>& work,
                                  std::chrono::duration<double> limit);

} // namespace accel::tool
