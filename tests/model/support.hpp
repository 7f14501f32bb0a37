// Checks, random choices and a shared variable, for every part of the model test.
#pragma once

#include "kernels.hpp"

#include <accel/accel.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace model {

using namespace accel;
using Values = std::vector<u32>;

/// Prints what went wrong with the arguments of this run, and ends the process from any thread.
[[noreturn]] void violation(const std::string& what);

inline void expect(bool condition, const char* otherwise) {
    if (!condition) {
        violation(otherwise);
    }
}

/// The value of a call that has no reason to fail.
template <class T>
T must(Result<T> result) {
    if (!result) {
        violation("a call failed: " + result.error().message());
    }
    return std::move(result).value();
}

/// Gives the same choices for the same seed with every standard library.
class Random {
public:
    Random(u32 seed, u32 sequence) : engine_(std::uint64_t{seed} << 32 | sequence) {}

    u32 next() { return static_cast<u32>(engine_()); }
    u32 below(std::size_t limit) { return static_cast<u32>(engine_() % limit); }
    bool one_in(u32 count) { return below(count) == 0; }

    template <class Items>
    auto& pick(Items& items) {
        return items[below(std::size(items))];
    }

private:
    std::mt19937_64 engine_;
};

/// Holds an object that any thread can use or replace. Its last user drops the old one.
template <class T>
class Slot {
public:
    std::shared_ptr<T> get() const {
        const std::lock_guard lock(mutex_);
        return object_;
    }

    void replace(std::shared_ptr<T> object) {
        // The old object goes with the parameter, after the lock has been released.
        const std::lock_guard lock(mutex_);
        object_.swap(object);
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<T> object_;
};

} // namespace model
