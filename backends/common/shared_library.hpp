// Loading a vendor's library at run time, and filling a table with its entry points.
#pragma once

#include <accel/result.hpp>

#include <span>
#include <string>
#include <string_view>

namespace accel::detail {

/// A function of a vendor's library, with the name that errors give it.
template <class Function>
struct EntryPoint {
    const char* name = nullptr;
    Function* function = nullptr;

    explicit operator bool() const noexcept { return function != nullptr; }
};

/// Never closed: drivers leave threads and exit handlers behind.
class SharedLibrary {
public:
    /// Takes a candidate that the process has already loaded, else the first that loads. The error
    /// lists each attempt. It is ErrorKind::no_device if no candidate exists, and
    /// ErrorKind::driver if one exists and cannot be loaded.
    ///
    /// `chosen` is where the user has pointed. These are tried first, and if one of them exists, no
    /// other is loaded in its place.
    static Result<SharedLibrary> open(std::string_view what,
                                      std::span<const std::string> candidates,
                                      std::span<const std::string> chosen = {});

    /// Leaves the entry empty if the library lacks the symbol.
    template <class Function>
    void find(EntryPoint<Function>& entry, const char* symbol) const {
        entry.function = reinterpret_cast<Function*>(address_of(symbol));
    }

    /// Like `find`, but a missing symbol makes `check_required` fail.
    template <class Function>
    void require(EntryPoint<Function>& entry, const char* symbol) {
        find(entry, symbol);
        if (!entry) {
            missing_.append(missing_.empty() ? "" : ", ").append(symbol);
        }
    }

    /// `remedy` tells the user what to install.
    [[nodiscard]] Result<> check_required(std::string_view remedy) const;

    /// The file that was loaded.
    [[nodiscard]] const std::string& path() const noexcept { return path_; }

private:
    explicit SharedLibrary(void* handle);
    [[nodiscard]] void* address_of(const char* symbol) const;

    void* handle_;
    std::string path_;
    std::string missing_;
};

} // namespace accel::detail
