#include "build.hpp"

#include "settings.hpp"
#include "step.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <sstream>

namespace accel::detail::building {
namespace {

Strings operator+(Strings left, const Strings& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

class LibraryBuilder {
public:
    LibraryBuilder(const Toolchain& tools, const Source& source) : tools_(tools), source_(source) {}

    Library build() {
        const fs::file_time_type start = fs::file_time_type::clock::now();
        write_whole(at("source.hpp"), source_.text);
        fill("tools/kernels.cpp", "kernels.cpp");
        fill(is_for_cpu() ? "tools/cpu_bundle.job" : "tools/gpu_bundle.job", "bundle.job");
        fill("targets/" + tools_.target, "part.job");
        compile();
        Step({tool("accel-cc"), "bundle", at("bundle.job")}, at("ld.arguments")).finish();
        link();
        const std::string rules = read_whole(at("form.d")) + read_whole(at("code.d"));
        return {read_whole(at("kernels.so")),
                Inputs(rules, folder_.path(), source_.include_dirs, start)};
    }

private:
    [[nodiscard]] bool is_for_cpu() const { return tools_.target == "cpu"; }
    std::string at(const char* name) const { return folder_.path() / name; }
    std::string tool(const char* name) const { return tools_.home / "tools" / name; }

    void fill(const std::string& pattern, const char* name) const {
        const fs::path file = source_.path.empty() ? name_of_text : source_.path;
        std::string text = read_whole(tools_.home / pattern);
        for (const auto& [blank, value] :
             {std::pair<const char*, std::string>{"@home@", tools_.home},
              {"@folder@", folder_.path()},
              {"@clang@", tools_.clang},
              {"@lld@", tools_.lld},
              {"@fast_math@", source_.fast_math ? "1" : "0"},
              {"@name@", file.filename()},
              {"@file@", file}}) {
            boost::replace_all(text, blank, value);
        }
        write_whole(at(name), text);
    }

    /// What every pass over the source is given.
    [[nodiscard]] Strings common_command() const {
        Strings words{tools_.clang, "-std=gnu++20", "-O3"};
        for (const std::string& definition : source_.definitions) {
            words = words + Strings{"-D", definition};
        }
        for (const std::string& folder : source_.include_dirs) {
            words = words + Strings{"-I", folder};
        }
        for (const char* part : {"format", "device-lib", "core", "algorithms", "cuda"}) {
            words = words + Strings{"-I", tools_.home / "include" / part};
        }
        return words;
    }

    /// A GPU's code uses the host's standard library, which need not be where accel was built.
    [[nodiscard]] Strings standard_library_flags() const {
        Step search({tools_.clang, "-v", "-E", "-x", "c++", "/dev/null", "-o", at("empty")},
                    at("empty"));
        const std::string output = search.finish();
        const std::size_t first = output.find("<...> search starts here:");
        std::istringstream lines(output.substr(output.find('\n', first) + 1));
        Strings flags;
        for (std::string line; std::getline(lines, line) && line.starts_with(' ');) {
            const std::string folder = fs::weakly_canonical(line.substr(1));
            if (folder.find("/c++/") != std::string::npos) {
                flags = flags + Strings{"-isystem", folder};
            } else if (folder.find("/lib/clang/") == std::string::npos) {
                flags = flags + Strings{"-idirafter", folder};
            }
        }
        return flags;
    }

    void compile() const {
        // For a GPU, the CPU form only provides the records and the layouts.
        Step form(common_command() + Strings(std::begin(cpu_form_flags), std::end(cpu_form_flags)) +
                      Strings{is_for_cpu() ? "-O3" : "-O0",
                              is_for_cpu() ? "-DACCEL_DETAIL_IMAGE_COUNT=0"
                                           : "-DACCEL_DETAIL_IMAGE_COUNT=1",
                              "-MD", "-MF", at("form.d"), "-c", at("kernels.cpp"), "-o",
                              at("form.o")},
                  at("form.o"));
        std::string recorded;
        for (const std::string& word : Strings{folder_.path()} + common_command() +
                                           (is_for_cpu() ? Strings{} : standard_library_flags())) {
            recorded += word + '\0';
        }
        write_whole(at("command"), recorded);
        Step part({tool("accel-cc"), "part", at("part.job")}, at("code.part"));
        form.finish();
        part.finish();
    }

    /// As all other symbols are local, the kernels' malloc and printf are the runtime's own.
    void link() const {
        const Strings command{tools_.clang,
                              "-shared",
                              "@" + at("ld.arguments"),
                              tool("cpu_runtime.a"),
                              tool("host_heap.a"),
                              "-ldl",
                              "-Xlinker",
                              "--version-script=" + tool("exports"),
                              "-Wl,--gc-sections,--strip-debug",
                              is_instrumented ? "-Wl,-z,undefs" : "-Wl,-z,defs",
                              "-o",
                              at("kernels.so")};
        Step(command, at("kernels.so")).finish();
    }

    const Toolchain& tools_;
    const Source& source_;
    TemporaryFolder folder_;
};

} // namespace

Library build_library(const Toolchain& tools, const Source& source) {
    return LibraryBuilder(tools, source).build();
}

} // namespace accel::detail::building
