#pragma once

#include "files.hpp"

namespace accel::detail::building {

/// Bytes by key, on disk, one file for each. Any number of processes may share it with no lock,
/// since a file appears whole and carries a checksum. Whatever goes wrong with it is only a miss.
class DiskCache {
public:
    /// Finds its place and its size in the environment.
    DiskCache();

    [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
    /// Then removes the least recently used, down to the cache's size.
    void store(const std::string& key, const std::string& value) const;

private:
    [[nodiscard]] fs::path file_for(const std::string& key) const;
    void trim() const;

    /// Empty if there is no cache.
    fs::path folder_;
    u64 most_bytes_ = u64{256} << 20;
};

} // namespace accel::detail::building
