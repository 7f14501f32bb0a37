#include "hip_callbacks.hpp"

#include "base/threads.hpp"

#include <atomic>

namespace accel::detail::hip {
namespace {

constinit std::atomic<bool> is_exiting = false;
constinit std::atomic<int> running_callbacks = 0;
/// Changes when a callback ends and at exit. No lock, which a forked child could find taken.
constinit std::atomic<int> callback_news = 0;

void announce(std::atomic<bool>& flag) {
    flag = true;
    ++callback_news;
    callback_news.notify_all();
}

} // namespace

bool abandon_running_callbacks() {
    const bool were_running = running_callbacks != 0;
    announce(is_exiting);
    return were_running;
}

void run_callback(hipStream_t /*stream*/, hipError_t status, void* callback) noexcept {
    if (is_exiting) {
        return;
    }
    const auto run = [=] { static_cast<StreamCallback*>(callback)->run(status == hipSuccess); };
    std::shared_ptr<std::atomic<bool>> has_ended;
    std::thread thread;
    try {
        has_ended = std::make_shared<std::atomic<bool>>(false);
        thread = start_thread("accel-callback", [run, has_ended] {
            run();
            announce(*has_ended);
        });
    } catch (const std::exception&) {
        // The host has no room for a thread, and the callback must still run.
        run();
        return;
    }
    ++running_callbacks;
    for (int seen = callback_news; !*has_ended && !is_exiting; seen = callback_news) {
        callback_news.wait(seen);
    }
    --running_callbacks;
    thread.detach();
}

} // namespace accel::detail::hip
