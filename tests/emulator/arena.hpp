// The emulated device's memory: a sparse file that two processes map at one address.
#pragma once

#include "descriptor.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace accel::testing {

class Arena {
public:
    static Result<std::unique_ptr<Arena>> create();
    Arena(Descriptor file, std::byte* base);
    ~Arena();

    [[nodiscard]] const Descriptor& file() const { return file_; }
    [[nodiscard]] std::byte* base() const { return base_; }

    /// Null when no free range is large enough.
    void* allocate(std::size_t bytes);
    /// Ignores an address that `allocate` did not return.
    void release(void* address);

private:
    using Ranges = std::map<std::uint64_t, std::uint64_t>; ///< Offset to length.

    void mark(std::uint64_t offset, std::uint64_t length, bool allocated);
    void return_pages(std::uint64_t offset, std::uint64_t length);

    Descriptor file_;
    std::byte* base_;
    pid_t owner_ = ::getpid();
    std::mutex mutex_;
    Ranges free_;
    Ranges used_;
};

} // namespace accel::testing
