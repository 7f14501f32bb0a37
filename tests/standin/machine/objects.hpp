// What the handles and addresses of a stand-in refer to.
#pragma once

#include "engine.hpp"

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <thread>

namespace accel::standin {

struct Object {
    virtual ~Object() = default;
    /// "stream", "module": for messages.
    const char* noun = "";
    int device = 0;
    /// Work and graphs keep an object in memory past its end, so that a use can be reported.
    bool ended = false;
};

enum class Memory { device, managed, pinned, registered, global };

struct Allocation : Object {
    static constexpr const char* name = "allocation";
    Memory kind = Memory::device;
    std::size_t bytes = 0;
};

/// One step on a stream.
struct Work {
    /// Called on the stream's thread, without the machine's lock. An error loses the device.
    std::function<Result<>()> run;
    /// What must stay alive until the host has seen the step end.
    std::vector<std::shared_ptr<Object>> uses = {};
    /// If set, the step starts once this is true. Called under the machine's lock.
    std::function<bool()> ready = {};
    /// Callbacks run on a lost device too.
    bool is_callback = false;
};

struct Step {
    Work work;
    bool done = false;
    std::chrono::steady_clock::time_point done_at = {};
};

struct Stream : Object {
    static constexpr const char* name = "stream";
    /// The front one is running.
    std::deque<std::shared_ptr<Step>> steps;
    std::optional<std::vector<Work>> capture;
    std::thread thread;
};

struct Event : Object {
    static constexpr const char* name = "event";
    bool timed = false;
    /// Null until the event is recorded.
    std::shared_ptr<Step> step;
    std::shared_ptr<Stream> stream;
};

struct Module : Object {
    static constexpr const char* name = "module";
    detail::Image image;
    /// The caller's bytes, which HIP goes on reading. Null on CUDA, which copies them.
    const void* source = nullptr;
    std::unique_ptr<Program> program;
    std::vector<void*> functions;
    std::vector<void*> globals;
};

struct Function : Object {
    static constexpr const char* name = "function";
    std::shared_ptr<Module> module;
    detail::ImageKernel kernel;
    std::size_t max_dynamic_shared = 0;
};

struct Graph : Object {
    static constexpr const char* name = "graph";
    std::vector<Work> work;
};

struct Executable : Graph {
    static constexpr const char* name = "executable graph";
};

} // namespace accel::standin
