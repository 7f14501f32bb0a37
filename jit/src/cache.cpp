#include "cache.hpp"

#include <accel/detail/encoding.hpp>

#include <charconv>
#include <map>

namespace accel::detail::building {
namespace {

struct Entry {
    std::string key;
    std::string value;
    u64 checksum = 0;

    auto fields() { return std::tie(key, value, checksum); }
};

} // namespace

DiskCache::DiskCache() {
    if (const std::string_view size = setting("ACCEL_CACHE_BYTES"); !size.empty()) {
        const auto [end, error] = std::from_chars(size.begin(), size.end(), most_bytes_);
        if (error != std::errc() || end != size.end()) {
            throw Exception(fail(ErrorKind::invalid_argument,
                                 "ACCEL_CACHE_BYTES is '{}': set it to a whole number", size));
        }
    }
    fs::path root = setting("XDG_CACHE_HOME");
    if (!root.is_absolute()) {
        root = fs::path(setting("HOME")) / ".cache";
    }
    if (root.is_absolute() && most_bytes_ != 0) {
        folder_ = root / "accel/kernels";
    }
}

fs::path DiskCache::file_for(const std::string& key) const {
    return folder_ / to_text("{:016x}", digest_of(key));
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
    const std::string bytes = folder_.empty() ? "" : try_to_read(file_for(key)).value_or("");
    std::string_view rest = bytes;
    Entry entry;
    if (!decode(rest, entry) || entry.key != key || entry.checksum != digest_of(entry.value)) {
        return std::nullopt;
    }
    std::error_code unwritable;
    fs::last_write_time(file_for(key), fs::file_time_type::clock::now(), unwritable);
    return std::move(entry.value);
}

void DiskCache::store(const std::string& key, const std::string& value) const {
    if (folder_.empty()) {
        return;
    }
    Entry entry{key, value, digest_of(value)};
    std::string bytes;
    encode(entry, bytes);
    try {
        // It holds code that this user's programs will run.
        if (fs::create_directories(folder_)) {
            fs::permissions(folder_, fs::perms::owner_all);
        }
        const TemporaryFolder draft(folder_);
        write_whole(draft.path() / "entry", bytes);
        fs::rename(draft.path() / "entry", file_for(key));
        trim();
    } catch (const std::exception&) {
        return;
    }
}

void DiskCache::trim() const {
    const auto now = fs::file_time_type::clock::now();
    std::multimap<fs::file_time_type, fs::path, std::greater<>> by_use;
    // Another process may remove any of them meanwhile.
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
        const fs::file_time_type used = entry.last_write_time(gone);
        if (entry.is_regular_file(gone)) {
            by_use.emplace(used, entry.path());
        } else if (!gone && used < now - std::chrono::hours(1)) {
            // The draft of a process that was killed.
            fs::remove_all(entry.path(), gone);
        }
    }
    u64 total = 0;
    for (const auto& [used, file] : by_use) {
        const u64 bytes = fs::file_size(file, gone);
        total += gone ? 0 : bytes;
        if (total > most_bytes_) {
            fs::remove(file, gone);
        }
    }
}

} // namespace accel::detail::building
