#include "base/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>

namespace accel::detail {
namespace {

constinit thread_local ThreadId own_id = 0;
constinit thread_local bool is_ending = false;

struct EndWatcher {
    ~EndWatcher() { is_ending = true; }
};

/// The main thread may call exit() without ever having called accel.
[[maybe_unused]] const ThreadId loading_thread = this_thread_id();

} // namespace

unsigned available_cores() {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0) {
        return static_cast<unsigned>(CPU_COUNT(&cores));
    }
    return std::max(1U, std::thread::hardware_concurrency());
}

SignalsBlocked::SignalsBlocked() noexcept {
    sigset_t blocked;
    sigfillset(&blocked);
    // A thread's own faults must still reach their handlers, and a profiler must still sample it.
    for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF}) {
        sigdelset(&blocked, own);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
}

SignalsBlocked::~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

std::thread start_thread(const char* name, std::function<void()> body) {
    const SignalsBlocked blocked;
    return std::thread([name, run = std::move(body)] {
        pthread_setname_np(pthread_self(), name);
        run();
    });
}

ThreadId this_thread_id() noexcept {
    if (own_id == 0) [[unlikely]] {
        static constinit std::atomic<ThreadId> last = 0;
        own_id = ++last;
        [[maybe_unused]] thread_local const EndWatcher watcher;
    }
    return own_id;
}

bool this_thread_is_ending() noexcept { return is_ending; }

void Backoff::pause() {
    if (++attempts_ < 200) {
        std::this_thread::yield();
    } else {
        std::this_thread::sleep_for(std::chrono::microseconds(attempts_ < 400 ? 50 : 500));
    }
}

} // namespace accel::detail
