// State that belongs to the whole process, through fork, dlclose and exit.
//
// No lock is taken around a fork: a driver may itself fork while accel holds one. A child instead
// sees a new generation, and leaves all that an earlier one made alone.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>

namespace accel::detail {

/// 1 in the first process, and one more in each forked child.
unsigned process_generation() noexcept;

/// Keeps an object that can never be destroyed reachable, so that leak checkers pass over it.
void abandon(const void* object) noexcept;

/// The process's one T. A forked child gets a new one. It is never destroyed, because handles may
/// be dropped after static destructors have run.
template <class T>
T& process_wide() {
    struct Instance {
        unsigned generation = process_generation();
        T value;
    };
    static constinit std::atomic<Instance*> current = nullptr;
    Instance* known = current.load();
    if (known != nullptr && known->generation == process_generation()) {
        return known->value;
    }
    auto fresh = std::make_unique<Instance>();
    if (!current.compare_exchange_strong(known, fresh.get())) {
        return known->value;
    }
    abandon(known);
    return fresh.release()->value;
}

/// Keeps the shared library that holds the address, if one does, loaded until exit.
void pin_library_of(const void* address);

/// Whether the process could read the byte there. False if the system will not say.
bool is_readable(const void* address) noexcept;

/// When an ending thread stops waiting for unfinished work, so that a kernel which never ends
/// cannot hang exit. The thread's first call starts the clock.
std::chrono::steady_clock::time_point exit_deadline() noexcept;

} // namespace accel::detail
