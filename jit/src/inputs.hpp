#pragma once

#include "files.hpp"

namespace accel::detail::building {

/// The files that a compilation has read, as they were then.
class Inputs {
public:
    Inputs() = default;
    /// `rules` are for Make, and what they name in `scratch` does not count. A file that was
    /// written since `start` is never current, because the compiler may have read it before.
    Inputs(std::string_view rules, const fs::path& scratch, const Strings& include_dirs,
           fs::file_time_type start);

    /// Whether the compiler would now read the same.
    [[nodiscard]] bool are_current() const;

    auto fields() { return std::tie(files_, folders_, namesakes_); }

private:
    struct File {
        std::string path;
        u64 digest = 0;

        auto fields() { return std::tie(path, digest); }
    };

    [[nodiscard]] u64 digest_of_namesakes() const;

    std::vector<File> files_;
    /// Where an #include is looked for. A new file there could hide one of the others.
    Strings folders_;
    u64 namesakes_ = 0;
};

} // namespace accel::detail::building
