#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace accel::detail {

/// Runs jobs in order, on a thread that exists only while there are some. Any thread may post.
class SerialWorker {
public:
    /// False, with the job dropped, if there was no thread or no memory for it.
    template <class Job>
    bool post(Job job) noexcept {
        try {
            add(std::move(job));
            return true;
        } catch (const std::exception&) {
            return false;
        }
    }

    void wait_until_idle(std::chrono::steady_clock::time_point deadline);

private:
    /// Shared with the thread, since a job may destroy the worker.
    struct State {
        std::mutex mutex;
        std::condition_variable idle;
        std::deque<std::function<void()>> jobs;
        bool is_running = false;

        void work();
    };

    void add(std::function<void()> job);

    const std::shared_ptr<State> state_ = std::make_shared<State>();
};

} // namespace accel::detail
