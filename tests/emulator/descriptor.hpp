// An owned file descriptor.
#pragma once

#include "base/errors.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace accel::testing {

class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) {
            ::close(number_);
        }
    }

    [[nodiscard]] int number() const { return number_; }

private:
    int number_;
};

inline Error system_failure(std::string_view action, int code = errno) {
    return detail::fail(ErrorKind::driver, "the emulator cannot {}: {}", action,
                        std::generic_category().message(code));
}

} // namespace accel::testing
