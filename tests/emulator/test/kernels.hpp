#pragma once

#include <accel/kernel.hpp>

#include <vector>

namespace accel::testing {

struct Table {
    [[nodiscard]] virtual int at(int position) const = 0;

protected:
    ~Table() = default;
};

struct Stored final : Table {
    [[nodiscard]] int at(int position) const override {
        volatile int entries[600];
        for (int i = 0; i < 600; ++i) {
            entries[i] = i;
        }
        return entries[position];
    }
};

struct Computed final : Table {
    [[nodiscard]] int at(int position) const override { return -position; }
};

/// The compiler cannot see the large frame behind this kernel's virtual call.
inline void look_up(Span<int> out, bool is_stored, int position) {
    const Stored stored;
    const Computed computed;
    const Table* volatile table = is_stored ? static_cast<const Table*>(&stored) : &computed;
    out[0] = table->at(position);
}
ACCEL_KERNEL(look_up);

inline void wait_for_host(Span<int> flag) {
    while (atomic_load<Scope::system>(flag[0]) == 0) {
        pause(100'000);
    }
}
ACCEL_KERNEL(wait_for_host);

/// Its first launch on a stream sets up text, a heap and host calls.
inline void use_services(Span<int> out, HostFunction<int()> ask) {
    const std::vector<int> answers(8, ask());
    out[0] = answers.back();
    println("served");
}
ACCEL_KERNEL(use_services);

} // namespace accel::testing
