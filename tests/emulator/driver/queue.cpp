#include "queue.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <csignal>

namespace accel::testing::driver {
namespace {

struct Stopped {};

} // namespace

void Queue::start() {
    // Hardware takes none of the program's signals.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    thread_ = std::thread([this] { run(); });
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    ::pthread_setname_np(thread_.native_handle(), "emulated queue");
}

void Queue::stop() {
    is_stopping_ = true;
    thread_.join();
}

void Queue::run() noexcept {
    try {
        serve();
    } catch (const Stopped&) {
        return;
    } catch (const engine::PageFault& fault) {
        // What follows is the runtime's to decide. The queue never runs again.
        report(fault.what());
        hardware_.events.report_page_fault(fault.address);
    } catch (const std::exception& error) {
        give_up(error.what());
    }
}

void Queue::pause(unsigned attempts) const {
    if (is_stopping_) {
        throw Stopped{};
    }
    std::this_thread::sleep_for(std::chrono::microseconds(attempts < 100 ? 10 : 500));
}

std::byte* Queue::bytes_at(u64 address, u64 count) const {
    std::byte* place = hardware_.memory.pages().find(address, count);
    if (place == nullptr) {
        throw engine::PageFault(
            fmt::format("a packet refers to {} bytes at {:#x}, which is not mapped for the GPU",
                        count, address),
            address);
    }
    return place;
}

} // namespace accel::testing::driver
