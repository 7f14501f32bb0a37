// Code that a kernel may be waiting for must never call the driver, which may be waiting for that
// kernel. This marks such code, and moves the destructors that it triggers to another thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace accel::detail {

/// Whether this thread is inside a host function, a print sink or a stream callback.
bool is_serving() noexcept;

class Serving {
public:
    Serving() noexcept;
    Serving(const Serving&) = delete;
    Serving& operator=(const Serving&) = delete;
    ~Serving();

private:
    bool outer_;
};

/// Runs jobs in order, on a thread that exists only while there are some.
class SerialWorker : public std::enable_shared_from_this<SerialWorker> {
public:
    /// False, with the job dropped, if no thread could be started.
    bool post(std::function<void()> job) noexcept;
    void wait_until_idle(std::chrono::steady_clock::time_point deadline);

private:
    void work();

    std::mutex mutex_;
    std::condition_variable idle_;
    std::deque<std::function<void()>> jobs_;
    bool running_ = false;
};

/// Runs the destructors that serving threads may not.
SerialWorker& janitor();
/// For a forked child, which has none of its parent's threads.
void replace_janitor();

/// Keeps an object that can never be destroyed reachable, so that leak checkers pass over it.
void abandon(const void* object) noexcept;

} // namespace accel::detail
