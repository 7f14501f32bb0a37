// From a request to loaded code, through the cache or the compilers.
#include "base/process.hpp"
#include "build.hpp"
#include "cache.hpp"

#include <accel/detail/encoding.hpp>
#include <accel/detail/listing.hpp>
#include <accel/jit.hpp>

#include <dlfcn.h>

#include <map>
#include <mutex>

namespace accel::detail {
namespace building {
namespace {

template <class T>
std::string encoded(T value) {
    std::string bytes;
    encode(value, bytes);
    return bytes;
}

Source source_of(const JitRequest& request) {
    Source source;
    if (request.is_file) {
        source.path = fs::absolute(request.source);
        if (source.path.find_first_of(std::string_view("\"\\\n\0", 4)) != std::string::npos) {
            throw Exception(fail(ErrorKind::invalid_argument,
                                 "cannot compile {}: an #include cannot name a path with a quote, "
                                 "a backslash or a control character",
                                 source.path));
        }
        read_whole(source.path);
        source.text = to_text("#include \"{}\"\n", source.path);
    } else {
        source.text = to_text("#line 1 \"{}\"\n{}\n\n", name_of_text, request.source);
    }
    if (!request.kernels.empty()) {
        source.text += "#include <accel/kernel.hpp>\n#line 1 \"kernels\"\n";
    }
    for (const std::string& kernel : request.kernels) {
        source.text += to_text("ACCEL_KERNEL({});\n", kernel);
    }
    for (const std::string& definition : request.definitions) {
        if (const std::string name = definition.substr(0, definition.find('=')); name.size() < 2) {
            throw Exception(
                fail(ErrorKind::invalid_argument,
                     "the macro '{}' needs a name of two letters or more, since accel's "
                     "headers have names of one, such as N and T",
                     name));
        }
        source.definitions.push_back(definition);
    }
    for (const std::string& folder : request.include_dirs) {
        source.include_dirs.push_back(fs::absolute(folder));
    }
    source.fast_math = request.fast_math;
    return source;
}

/// All that decides the result, but for the files that the source includes.
std::string key_of(const Toolchain& tools, const Source& source) {
    return encoded(Strings{tools.stamp(), encoded(source), std::string(setting("CPATH")),
                           std::string(setting("CPLUS_INCLUDE_PATH"))});
}

Library find_or_build(const Toolchain& tools, const Source& source) {
    const DiskCache cache;
    const std::string key = key_of(tools, source);
    const std::string stored = cache.find(key).value_or("");
    std::string_view rest = stored;
    Library library;
    if (!decode(rest, library) || !library.inputs.are_current()) {
        library = build_library(tools, source);
        cache.store(key, encoded(library));
    }
    return library;
}

struct LoadedLibraries {
    std::mutex mutex;
    std::map<u64, const KernelFile*> by_digest;
};

/// From a copy, since another process may replace the cache's file.
const KernelFile* load_library(const std::string& bytes) {
    auto& loaded = process_wide<LoadedLibraries>();
    const std::lock_guard lock(loaded.mutex);
    const u64 digest = digest_of(bytes);
    const KernelFile*& file = loaded.by_digest[digest];
    if (file == nullptr) {
        const TemporaryFolder folder;
        const fs::path path = folder.path() / to_text("kernels-{:016x}.so", digest);
        write_whole(path, bytes);
        void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
        void* const anchor = library != nullptr ? dlsym(library, "accel_kernel_file") : nullptr;
        if (anchor == nullptr) {
            throw Exception(fail(ErrorKind::io,
                                 "cannot load the compiled kernels ({}). TMPDIR has to name a "
                                 "folder from which programs may run",
                                 dlerror()));
        }
        file = *static_cast<const KernelFile* const*>(anchor);
    }
    return file;
}

} // namespace
} // namespace building

using namespace building;

Result<Compiled> compile_kernels(const DeviceInfo& device, const JitRequest& request) {
    return without_throwing([&]() -> Result<Compiled> {
        try {
            const auto source = source_of(request);
            const Library library = find_or_build(Toolchain(request.home, device), source);
            return Compiled{load_library(library.bytes), encoded(library.inputs)};
        } catch (const Exception& exception) {
            return exception.error();
        } catch (const fs::filesystem_error& exception) {
            return fail(ErrorKind::io, "cannot compile kernels: {}", exception.what());
        }
    });
}

bool is_current(const Compiled& compiled) {
    std::string_view rest = compiled.inputs;
    Inputs inputs;
    return decode(rest, inputs) && inputs.are_current();
}

Result<Module> compile_module(const Device& device, const JitRequest& request) {
    if (Access::state(device) == nullptr) {
        return fail(ErrorKind::invalid_argument, "this Device has been moved from");
    }
    ACCEL_TRY(const Compiled compiled, compile_kernels(device.info(), request));
    return module_of(device, *compiled.file);
}

} // namespace accel::detail
