#include "base/process.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <new>

namespace accel::detail {
namespace {

constexpr std::chrono::seconds exit_patience{5};

constinit std::atomic<unsigned> generation = 1;

/// Before the program's own constructors, which may open a device and fork.
[[gnu::constructor(101)]] void watch_forks() {
    pthread_atfork(nullptr, nullptr, [] { ++generation; });
}

} // namespace

unsigned process_generation() noexcept { return generation.load(std::memory_order_relaxed); }

void abandon(const void* object) noexcept {
    struct Link {
        const void* object;
        Link* next;
    };
    static constinit std::atomic<Link*> abandoned = nullptr;
    if (object == nullptr) {
        return;
    }
    if (auto* link = new (std::nothrow) Link{object, nullptr}) {
        link->next = abandoned.exchange(link);
    }
}

void pin_library_of(const void* address) {
    Dl_info library{};
    if (dladdr(address, &library) != 0) {
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

bool is_readable(const void* address) noexcept {
    char byte = 0;
    const iovec to{&byte, 1};
    const iovec from{const_cast<void*>(address), 1};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

std::chrono::steady_clock::time_point exit_deadline() noexcept {
    thread_local const auto deadline = std::chrono::steady_clock::now() + exit_patience;
    return deadline;
}

} // namespace accel::detail
