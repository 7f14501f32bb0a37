// Reading an image from the file system.
#include "base/errors.hpp"
#include "code/image/image.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <new>
#include <system_error>

namespace accel::detail {
namespace {

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) {
            ::close(number_);
        }
    }

    [[nodiscard]] int get() const { return number_; }

private:
    int number_;
};

Error system_failure(const std::string& path) {
    const auto reason = std::generic_category().message(errno);
    return fail(ErrorKind::io, "cannot read '{}': {}", path, reason);
}

Error too_large(const std::string& path) {
    return fail(ErrorKind::invalid_image,
                "'{}' is larger than the limit of {} for an image; split it into several", path,
                size_text(max_image_bytes));
}

Result<std::vector<std::byte>> read_to_end(int file, std::size_t expected,
                                           const std::string& path) {
    std::vector<std::byte> contents;
    contents.reserve(expected);
    std::array<std::byte, 16384> chunk{};
    for (;;) {
        const auto count = ::read(file, chunk.data(), chunk.size());
        if (count == 0) {
            return contents;
        }
        if (count < 0) {
            if (errno == EINTR) {
                continue;
            }
            return system_failure(path);
        }
        if (contents.size() + static_cast<std::size_t>(count) > max_image_bytes) {
            return too_large(path);
        }
        contents.insert(contents.end(), chunk.begin(), chunk.begin() + count);
    }
}

} // namespace

Result<std::vector<std::byte>> read_image_file(const std::string& path) {
    // Opening a named pipe would otherwise wait for a writer that may never come.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
    struct stat status{};
    if (file.get() < 0 || ::fstat(file.get(), &status) != 0) {
        return system_failure(path);
    }
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
        return fail(ErrorKind::io, "cannot read '{}': it is {}; name a file or a pipe", path,
                    S_ISDIR(status.st_mode) ? "a directory" : "a device or a socket");
    }
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > max_image_bytes) {
        return too_large(path);
    }
    // Reads do wait, since a pipe's writer may be slower than its reader.
    if (::fcntl(file.get(), F_SETFL, 0) != 0) {
        return system_failure(path);
    }
    try {
        return read_to_end(file.get(), size, path);
    } catch (const std::bad_alloc&) {
        return fail(ErrorKind::out_of_memory, "out of host memory while reading '{}'", path);
    }
}

} // namespace accel::detail
