// Starting accel's own threads, and telling the program's threads apart.
#pragma once

#include <csignal>
#include <cstdint>
#include <functional>
#include <thread>

namespace accel::detail {

/// The cores on which this process may run. At least 1.
unsigned available_cores();

/// Blocks this thread's asynchronous signals while it lives. A thread that is started meanwhile, by
/// accel or by a driver, inherits that, and so never takes a signal that the program waits for.
class SignalsBlocked {
public:
    SignalsBlocked() noexcept;
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked();

private:
    sigset_t before_;
};

/// Every thread of accel's starts here. `name` has at most 15 characters.
std::thread start_thread(const char* name, std::function<void()> body);

/// Unlike std::thread::id, it is never given to a later thread. 0 stands for no thread.
using ThreadId = std::uint64_t;
ThreadId this_thread_id() noexcept;

/// Whether this thread has begun to end, or to end the process. exit() destroys the thread's
/// thread-locals before any static object, so every static's destructor sees true.
bool this_thread_is_ending() noexcept;

struct CpuRuntime;
/// Null unless this thread is running a kernel.
inline thread_local const CpuRuntime* running_kernel = nullptr;

/// Waits for another thread where waking the waiter would cost the common case a locked
/// instruction. It yields at first, and then sleeps.
class Backoff {
public:
    void pause();

private:
    unsigned attempts_ = 0;
};

} // namespace accel::detail
