// The devices that launches have needed. Each is opened on first use, and stays open.
#pragma once

#include "errors.hpp"

#include <optional>
#include <unordered_map>

namespace accel::python {

struct Location {
    Backend backend = Backend::cpu;
    int number = 0;

    auto operator<=>(const Location&) const = default;
    /// "cuda:0".
    [[nodiscard]] std::string id() const;
};

class OpenDevice {
public:
    /// Without a location, it is the one that Device::open chooses.
    static OpenDevice& at(std::optional<Location> location);

    explicit OpenDevice(Device opened) : device(std::move(opened)) {}

    /// The caller's stream with this handle, or null if it has yet to be borrowed.
    [[nodiscard]] const Stream* find_stream(void* handle) const;
    const Stream& borrow_stream(void* handle);

    const Device device;

private:
    std::unordered_map<void*, Stream> streams_;
};

/// Adds `wait` to the module, and has the interpreter's exit and a fork looked after.
void add_waiting(nb::module_& module);

} // namespace accel::python
