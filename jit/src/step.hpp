#pragma once

#include "files.hpp"

#include <sys/types.h>

namespace accel::detail::building {

/// A program that runs beside the caller, with no shell, to write one file.
class Step {
public:
    /// What it prints goes to a file beside `product`.
    Step(Strings command, fs::path product);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { wait(); }

    /// Waits, and returns what the program printed. Its failure is ErrorKind::invalid_image.
    std::string finish();

private:
    void wait();

    std::string program_;
    fs::path product_;
    std::string log_;
    pid_t process_ = 0;
    int status_ = 0;
};

} // namespace accel::detail::building
