#include "serving.hpp"

#include <atomic>
#include <thread>
#include <utility>

namespace accel::detail {
namespace {

thread_local bool in_service = false;

/// Never destroyed: objects are still dropped after static destructors have run.
std::shared_ptr<SerialWorker>*& janitor_slot() {
    static auto* slot = new std::shared_ptr<SerialWorker>(std::make_shared<SerialWorker>());
    return slot;
}

} // namespace

bool is_serving() noexcept { return in_service; }

Serving::Serving() noexcept : outer_(std::exchange(in_service, true)) {}
Serving::~Serving() { in_service = outer_; }

bool SerialWorker::post(std::function<void()> job) noexcept {
    const std::lock_guard lock(mutex_);
    try {
        if (!running_) {
            std::thread([self = shared_from_this()] { self->work(); }).detach();
            running_ = true;
        }
        jobs_.push_back(std::move(job));
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

void SerialWorker::work() {
    // A new thread inherits the name of a serving one.
    pthread_setname_np(pthread_self(), "accel-worker");
    std::unique_lock lock(mutex_);
    while (!jobs_.empty()) {
        auto job = std::move(jobs_.front());
        jobs_.pop_front();
        lock.unlock();
        std::exchange(job, nullptr)();
        lock.lock();
    }
    running_ = false;
    idle_.notify_all();
}

void SerialWorker::wait_until_idle(std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    idle_.wait_until(lock, deadline, [this] { return !running_; });
}

SerialWorker& janitor() { return **janitor_slot(); }

void replace_janitor() {
    abandon(std::exchange(janitor_slot(),
                          new std::shared_ptr<SerialWorker>(std::make_shared<SerialWorker>())));
}

void abandon(const void* object) noexcept {
    struct Link {
        const void* object;
        Link* next;
    };
    static std::atomic<Link*> abandoned;
    if (auto* link = new (std::nothrow) Link{object, nullptr}) {
        link->next = abandoned.exchange(link);
    }
}

} // namespace accel::detail
