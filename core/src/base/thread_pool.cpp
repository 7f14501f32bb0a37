#include "base/thread_pool.hpp"

#include <algorithm>

namespace accel::detail {

struct ThreadPool::Job {
    const std::function<void(unsigned)>& work;
    const unsigned ways;
    unsigned started = 0;
    unsigned finished = 0;
    std::condition_variable done{};
};

ThreadPool::~ThreadPool() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    has_work_.notify_all();
    for (std::thread& helper : helpers_) {
        helper.join();
    }
}

void ThreadPool::run(unsigned ways, const std::function<void(unsigned)>& work) {
    if (ways <= 1) {
        if (ways == 1) {
            work(0);
        }
        return;
    }
    Job job{work, ways};
    std::unique_lock lock(mutex_);
    start_helpers(ways - 1);
    jobs_.push_back(&job);
    for (unsigned i = std::min(ways - 1, idle_); i > 0; --i) {
        has_work_.notify_one();
    }
    while (job.started < ways) {
        run_next_way(job, lock);
    }
    job.done.wait(lock, [&] { return job.finished == ways; });
}

void ThreadPool::start_helpers(unsigned wanted) {
    try {
        for (unsigned free = idle_; free < wanted && helpers_.size() < limit_; ++free) {
            helpers_.reserve(limit_);
            helpers_.push_back(start_thread("accel-helper", [this] { help(); }));
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the caller does the work
    }
}

void ThreadPool::help() {
    std::unique_lock lock(mutex_);
    while (!closing_) {
        if (jobs_.empty()) {
            ++idle_;
            has_work_.wait(lock);
            --idle_;
        } else {
            run_next_way(*jobs_.front(), lock);
        }
    }
}

void ThreadPool::run_next_way(Job& job, std::unique_lock<std::mutex>& lock) noexcept {
    const unsigned way = job.started++;
    if (job.started == job.ways) {
        std::erase(jobs_, &job);
    }
    lock.unlock();
    job.work(way);
    lock.lock();
    if (++job.finished == job.ways) {
        job.done.notify_one();
    }
}

} // namespace accel::detail
