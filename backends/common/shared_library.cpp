#include "shared_library.hpp"

#include "base/errors.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cerrno>
#include <system_error>

namespace accel::detail {
namespace {

/// The loader names the file that it failed on. That is a dependency, or the full path of a
/// damaged file, unless the candidate itself is missing or built for another word size.
bool means_absent(std::string_view reason, const std::string& candidate) {
    return reason.starts_with(candidate + ":") &&
           (reason.ends_with(std::generic_category().message(ENOENT)) ||
            reason.ends_with("ELFCLASS32"));
}

} // namespace

SharedLibrary::SharedLibrary(void* handle) : handle_(handle) {
    link_map* map = nullptr;
    if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0) {
        path_ = map->l_name;
    }
}

Result<SharedLibrary> SharedLibrary::open(std::string_view what,
                                          std::span<const std::string> candidates,
                                          std::span<const std::string> chosen) {
    constexpr int flags = RTLD_NOW | RTLD_LOCAL;
    // A program that links one release must not get a second runtime beside it.
    for (const auto group : {chosen, candidates}) {
        for (const std::string& candidate : group) {
            if (void* handle = dlopen(candidate.c_str(), flags | RTLD_NOLOAD)) {
                return SharedLibrary(handle);
            }
        }
    }
    std::string attempts;
    bool broken = false;
    for (const auto group : {chosen, candidates}) {
        for (const std::string& candidate : group) {
            if (void* handle = dlopen(candidate.c_str(), flags)) {
                return SharedLibrary(handle);
            }
            const char* text = dlerror();
            const std::string_view reason = text != nullptr ? text : "unknown error";
            attempts.append(attempts.empty() ? "" : ", ").append(candidate);
            if (!means_absent(reason, candidate)) {
                attempts += to_text(" ({})", reason);
                broken = true;
            }
        }
        if (broken) {
            break;
        }
    }
    if (broken) {
        return fail(ErrorKind::driver, "{} is installed but does not load; reinstall it. Tried {}",
                    what, attempts);
    }
    return fail(ErrorKind::no_device,
                "{} was not found; install it, or add its folder to LD_LIBRARY_PATH. Tried {}",
                what, attempts);
}

void* SharedLibrary::address_of(const char* symbol) const { return dlsym(handle_, symbol); }

Result<> SharedLibrary::check_required(std::string_view remedy) const {
    if (missing_.empty()) {
        return success();
    }
    return fail(ErrorKind::driver, "{} lacks {}; {}", path_, missing_, remedy);
}

} // namespace accel::detail
