#include "files.hpp"

#include <cstdlib>
#include <fstream>

namespace accel::detail::building {
namespace {

Exception io_failure(std::string_view action, const fs::path& path) {
    return Exception(fail(ErrorKind::io, "cannot {} {}: {}", action, path.string(),
                          std::generic_category().message(errno)));
}

} // namespace

std::string_view setting(const char* name, std::string_view otherwise) {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

std::optional<std::string> try_to_read(const fs::path& path) {
    std::error_code error;
    const auto size = fs::file_size(path, error);
    if (error) {
        errno = error.value();
        return std::nullopt;
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        return std::nullopt;
    }
    return bytes;
}

std::string read_whole(const fs::path& path) {
    std::optional<std::string> bytes = try_to_read(path);
    if (!bytes) {
        throw io_failure("read", path);
    }
    return std::move(*bytes);
}

void write_whole(const fs::path& path, std::string_view bytes) {
    std::ofstream file(path, std::ios::binary);
    if (!(file << bytes).flush()) {
        throw io_failure("write", path);
    }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
    std::string name = fs::absolute(parent) / "accel-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw io_failure("create a folder in", parent);
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace accel::detail::building
