// Spreading one job over several threads.
#pragma once

#include "base/threads.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace accel::detail {

/// Helper threads for work that divides into independent parts. Any thread may call it.
class ThreadPool {
public:
    /// Starts up to `helpers` threads, each when a job first has work for it.
    explicit ThreadPool(unsigned helpers) : limit_(helpers) {}
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    /// Calls `work` once with each number below `ways`, and returns when all the calls have. The
    /// caller takes every way that no helper is free for, so concurrent callers never wait for each
    /// other, and ways must not wait for each other either. `work` must not throw.
    void run(unsigned ways, const std::function<void(unsigned way)>& work);

private:
    struct Job;

    void start_helpers(unsigned wanted);
    void help();
    void run_next_way(Job& job, std::unique_lock<std::mutex>& lock) noexcept;

    const unsigned limit_;
    std::mutex mutex_;
    std::condition_variable has_work_;
    /// The jobs with ways that have not started.
    std::deque<Job*> jobs_;
    std::vector<std::thread> helpers_;
    unsigned idle_ = 0;
    bool closing_ = false;
};

} // namespace accel::detail
