#include "toolchain.hpp"

#include "settings.hpp"

#include <unistd.h>

namespace accel::detail::building {
namespace {

void require_program(const fs::path& program) {
    if (access(program.c_str(), X_OK) != 0) {
        throw Exception(fail(ErrorKind::unsupported,
                             "compiling kernels needs {0}, which is not there. On Debian and "
                             "Ubuntu, install clang-{1} and lld-{1}, or set ACCEL_CLANG to the "
                             "path of a clang++ of that release",
                             program.string(), llvm_release));
    }
}

std::string choose_target(const fs::path& home, const DeviceInfo& device) {
    const auto is_known = [&](const std::string& name) {
        return fs::exists(home / "targets" / name);
    };
    std::string name = device.backend == Backend::cpu
                           ? "cpu"
                           : device.architecture.substr(0, device.architecture.find(':'));
    if (name.starts_with("sm_")) {
        // PTX runs on every later GPU.
        for (int number = std::stoi(name.substr(3)); number > 0 && !is_known(name); --number) {
            name = to_text("sm_{}", number);
        }
    }
    if (!is_known(name)) {
        throw Exception(
            fail(ErrorKind::unsupported,
                 "this build of accel, with LLVM {}, cannot compile kernels for {} ({})",
                 llvm_release, device.architecture, device.name));
    }
    return name;
}

} // namespace

Toolchain::Toolchain(std::string_view usual_home, const DeviceInfo& device)
    : home(fs::absolute(setting("ACCEL_JIT_HOME", usual_home))),
      clang(fs::absolute(setting("ACCEL_CLANG", usual_clang))) {
    if (!fs::exists(home / "tools/accel-cc")) {
        throw Exception(fail(ErrorKind::unsupported,
                             "compiling kernels needs accel's own tools, which are not in {}. Set "
                             "ACCEL_JIT_HOME to the folder libexec/accel/jit of an installed accel",
                             home.string()));
    }
    target = choose_target(home, device);
    require_program(clang);
    lld = fs::canonical(clang).replace_filename("ld.lld");
    if (device.backend == Backend::hip) {
        require_program(lld);
    }
}

std::string Toolchain::stamp() const {
    std::vector<fs::path> files(fs::directory_iterator(home / "tools"), fs::directory_iterator());
    std::ranges::sort(files);
    files.insert(files.end(), {clang, lld, home / "targets" / target});
    std::string stamp;
    for (const fs::path& file : files) {
        std::error_code missing;
        stamp += to_text("{} {} {}\n", file.string(), fs::file_size(file, missing),
                         fs::last_write_time(file, missing).time_since_epoch().count());
    }
    return stamp;
}

} // namespace accel::detail::building
