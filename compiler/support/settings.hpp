// A job for accel-cc, as the build writes it: lines of `name=value`, with a list's items between
// semicolons. cmake/kernels/*.job.in list the names.
#pragma once

#include "support/system.hpp"

#include <llvm/ADT/StringMap.h>

namespace accel::cc {

class Settings {
public:
    explicit Settings(const std::string& path) : path_(path) {
        const std::string contents = read_file(path);
        for (const StringRef line : llvm::split(contents, '\n')) {
            if (const auto [name, value] = line.split('='); !name.starts_with("#")) {
                values_[name] = value.str();
            }
        }
    }

    const std::string& operator[](StringRef name) const {
        const auto found = values_.find(name);
        if (found == values_.end()) {
            refuse("{0} lacks the setting {1}: is it for another release of accel?", path_, name);
        }
        return found->second;
    }

    /// Leaves out empty items.
    [[nodiscard]] Strings list(StringRef name) const {
        llvm::SmallVector<StringRef> items;
        StringRef((*this)[name]).split(items, ';', -1, false);
        return {items.begin(), items.end()};
    }

private:
    std::string path_;
    llvm::StringMap<std::string> values_;
};

} // namespace accel::cc
