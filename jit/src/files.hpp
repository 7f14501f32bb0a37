// Whole files, and the environment. Like all of this folder, these throw, and jit.cpp turns that
// into a Result.
#pragma once

#include "base/errors.hpp"

#include <accel/detail/wire.hpp>

#include <filesystem>
#include <optional>
#include <vector>

namespace accel::detail::building {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

/// The environment's variable, unless that is unset or empty.
std::string_view setting(const char* name, std::string_view otherwise = "");

/// Nothing unless it is a regular file that can be read.
std::optional<std::string> try_to_read(const fs::path& path);
std::string read_whole(const fs::path& path);
void write_whole(const fs::path& path, std::string_view bytes);

/// It tells changed bytes from unchanged ones. It does not resist forgery.
inline u64 digest_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

/// A new folder that only this user can enter. Its end removes all that it holds.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const fs::path& parent = setting("TMPDIR", "/tmp"));
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

} // namespace accel::detail::building
