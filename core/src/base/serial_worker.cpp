#include "base/serial_worker.hpp"

#include "base/threads.hpp"

#include <utility>

namespace accel::detail {

void SerialWorker::add(std::function<void()> job) {
    const std::shared_ptr<State> state = state_;
    const std::lock_guard lock(state->mutex);
    if (!state->is_running) {
        start_thread("accel-worker", [state] { state->work(); }).detach();
        state->is_running = true;
    }
    state->jobs.push_back(std::move(job));
}

void SerialWorker::State::work() {
    std::unique_lock lock(mutex);
    while (!jobs.empty()) {
        auto job = std::move(jobs.front());
        jobs.pop_front();
        lock.unlock();
        std::exchange(job, nullptr)();
        lock.lock();
    }
    is_running = false;
    idle.notify_all();
}

void SerialWorker::wait_until_idle(std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(state_->mutex);
    state_->idle.wait_until(lock, deadline, [this] { return !state_->is_running; });
}

} // namespace accel::detail
