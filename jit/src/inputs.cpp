#include "inputs.hpp"

#include <algorithm>
#include <set>

namespace accel::detail::building {
namespace {

using Names = std::set<std::string, std::less<>>;

/// What the rules' targets depend on.
Names prerequisites_of(std::string_view rules) {
    Names paths;
    std::string word;
    for (; !rules.empty(); rules.remove_prefix(1)) {
        if (rules.starts_with("\\ ") || rules.starts_with("\\#") || rules.starts_with("$$")) {
            rules.remove_prefix(1);
            word += rules.front();
        } else if (rules.front() != ' ' && rules.front() != '\n') {
            word += rules.front();
        } else if (word.empty() || word == "\\" || word.ends_with(':')) {
            word.clear();
        } else {
            paths.insert(std::exchange(word, {}));
        }
    }
    return paths;
}

std::optional<u64> digest_of_file(const fs::path& path) {
    const std::optional<std::string> bytes = try_to_read(path);
    return bytes ? std::optional(digest_of(*bytes)) : std::nullopt;
}

/// Adds the files below `folder` whose paths from there consist of `names`.
void find_named(const fs::path& folder, const Names& names, int depth, Names& found) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
        if (!names.contains(entry.path().filename().native())) {
            continue;
        }
        if (!entry.is_directory(unreadable)) {
            found.insert(entry.path());
        } else if (depth > 0) {
            find_named(entry.path(), names, depth - 1, found);
        }
    }
}

} // namespace

Inputs::Inputs(std::string_view rules, const fs::path& scratch, const Strings& include_dirs,
               fs::file_time_type start) {
    Names folders(include_dirs.begin(), include_dirs.end());
    for (const std::string& path : prerequisites_of(rules)) {
        if (path.starts_with(scratch.native())) {
            continue;
        }
        const u64 digest = digest_of_file(path).value_or(0);
        std::error_code missing;
        const fs::file_time_type written = fs::last_write_time(path, missing);
        const bool has_changed = start <= written && written <= fs::file_time_type::clock::now();
        files_.push_back({path, has_changed ? 0 : digest});
        folders.insert(fs::path(path).parent_path());
    }
    folders_.assign(folders.begin(), folders.end());
    namesakes_ = digest_of_namesakes();
}

u64 Inputs::digest_of_namesakes() const {
    Names names;
    for (const File& file : files_) {
        for (const fs::path& part : fs::path(file.path)) {
            names.insert(part);
        }
    }
    Names found;
    for (const std::string& folder : folders_) {
        constexpr int most_folders_in_an_include = 4;
        find_named(folder, names, most_folders_in_an_include, found);
    }
    u64 sum = 0;
    for (const std::string& path : found) {
        sum += digest_of(path);
    }
    return sum;
}

bool Inputs::are_current() const {
    const auto is_same = [](const File& file) { return digest_of_file(file.path) == file.digest; };
    return std::ranges::all_of(files_, is_same) && digest_of_namesakes() == namesakes_;
}

} // namespace accel::detail::building
