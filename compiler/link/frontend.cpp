#include "link/frontend.hpp"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Regex.h>

namespace accel::cc {
namespace {

constexpr StringRef constructors = "llvm.global_ctors";
constexpr StringRef annotations = "llvm.global.annotations";

/// Replaces each match in the line that defines the list.
std::string with_list_mended(StringRef ir, StringRef name, StringRef pattern,
                             StringRef replacement) {
    const std::size_t start = ir.find(text("\n@{0} =", name));
    const StringRef list = ir.substr(start).take_front(ir.substr(start).find('\n', 1));
    const llvm::Regex fault(pattern);
    std::string mended = list.str();
    while (fault.match(mended)) {
        mended = fault.sub(replacement, mended);
    }
    return (ir.take_front(start) + mended + ir.substr(start).drop_front(list.size())).str();
}

/// For amdgcn, clang gives items of the wrong type to two lists, and no LLVM can read the result:
/// the key of an inline variable's constructor, which nothing needs, and an annotation's arguments.
bool may_have_bad_lists(StringRef bitcode) {
    return bitcode.contains(constructors) ||
           (bitcode.contains(annotations) && bitcode.contains(".args"));
}

std::string with_lists_mended(StringRef ir) {
    std::string mended = with_list_mended(
        ir, constructors, R"(ptr addrspace\([0-9]+\) @("[^"]*"|[^ ]+) })", "ptr null }");
    mended = with_list_mended(mended, annotations, R"(i32, ptr addrspace\(1\) })",
                              "i32, ptr addrspace(4) }");
    return with_list_mended(mended, annotations, R"((ptr addrspace\(1\) @\.args[.0-9]*) })",
                            R"(ptr addrspace(4) addrspacecast (\1 to ptr addrspace(4)) })");
}

} // namespace

Frontend::Frontend(const Settings& job)
    : job_(job), host_(job["host_command"]), library_folders_(job.list("library_folders")),
      warns_(job["warns"] == "1" && !host_.silences_warnings),
      wants_source_lines_(host_.has_debug_info) {
    const Strings user_flags = job.list("user_flags");
    for (const StringRef flag : user_flags) {
        wants_source_lines_ = flag.starts_with("-g") ? flag != "-g0" : wants_source_lines_;
        warns_ &= flag != "-w";
    }
    for (std::size_t i = 0; i + 1 < host_.language.size(); ++i) {
        if (host_.language[i] == "-isystem") {
            library_folders_.push_back(host_.language[i + 1]);
        }
    }
    command_ = job.list("clang") + job.list("flags") + host_.language +
               Strings{"-Wno-unknown-warning-option", "-Wno-unused-command-line-argument"};
    if (job["architecture"] != "host") {
        command_ = command_ + Strings{"-U_FORTIFY_SOURCE", "-fno-builtin-printf"} + user_flags +
                   Strings{"-include", job["prelude"]};
    }
}

Strings Frontend::options_for_file() const {
    if (!has_lambdas()) {
        return {"-DACCEL_DETAIL_KERNEL_PASS"};
    }
    if (job_["architecture"] == "host") {
        return job_.list("lambda_flags");
    }
    // Each pass has to read the same host code, so these follow the host's compiler.
    const auto lacks = [&](const char* option) {
        return !llvm::is_contained(host_.code_options, option);
    };
    return job_.list("lambda_flags") +
           (lacks("-fno-exceptions")
                ? Strings{"-fexceptions", "-D__cpp_exceptions=199711L", "-D__EXCEPTIONS=1"}
                : Strings{"-fno-exceptions"}) +
           Strings{lacks("-fno-rtti") ? "-frtti" : "-fno-rtti"} +
           (lacks("-fopenmp") ? Strings{"-U_OPENMP"} : Strings{});
}

void Frontend::compile_for_host(const std::string& bitcode) {
    run(job_.list("clang") + job_.list("host_flags") + host_.language + host_.forced_includes +
        Strings{"-w", job_["source"], "-o", bitcode});
}

bool Frontend::is_library(StringRef path) const {
    return std::ranges::any_of(library_folders_, [&](const std::string& folder) {
        return path.starts_with(folder + "/");
    });
}

std::string Frontend::dependencies() const {
    // With no rule at all, Ninja would build the part again each time.
    const Strings of_prelude{"-w", "-M", "-MQ", job_["stem"] + ".part", job_["prelude"]};
    return dependencies_.empty() ? attempt(command_ + of_prelude).output : dependencies_;
}

Outcome Frontend::compile(const Strings& options, const std::string& source,
                          const std::string& bitcode) {
    const std::string rules = bitcode + ".d";
    const llvm::FileRemover remover(rules);
    // The driver's -g gives less for nvptx.
    const Strings debug_info{"-Xclang", "-debug-info-kind=standalone", "-Xclang",
                             "-dwarf-version=5"};
    const Strings command = command_ + debug_info + options + Strings{source, "-o", bitcode};
    Outcome outcome =
        attempt(command + Strings{"-MD", "-MF", rules, "-MQ", job_["stem"] + ".part"});
    if (outcome.succeeded) {
        dependencies_ += read_file(rules);
        if (job_["processor"].starts_with("gfx") && may_have_bad_lists(read_file(bitcode))) {
            run(command + Strings{"-S"});
            write_file(bitcode, with_lists_mended(read_file(bitcode)));
        }
    }
    return outcome;
}

std::string Frontend::compile_kernel_file(const Strings& more_options) {
    std::string bitcode = job_["stem"] + ".bc";
    Strings options = options_for_file() + more_options;
    // A file with lambdas has its warnings from the host's pass.
    if (!warns_ || (has_lambdas() && job_["architecture"] != "host")) {
        options.emplace_back("-w");
    }
    const Outcome whole = compile(options + host_.forced_includes, job_["source"], bitcode);
    if (whole.succeeded) {
        llvm::errs() << whole.output;
        return bitcode;
    }

    // A header that is forced on every source of the target may be fit for the host alone.
    constexpr StringRef macro = "ACCEL_DETAIL_PRECOMPILED_HEADER";
    const bool has_forced =
        !host_.forced_includes.empty() || std::ranges::any_of(host_.language, [&](StringRef word) {
            return word.starts_with(macro);
        });
    options.push_back("-U" + macro.str());
    if (!has_forced || has_lambdas() || !compile(options, job_["source"], bitcode).succeeded) {
        throw Refusal(whole.output);
    }
    const StringRef output = whole.output;
    const StringRef error = output.substr(output.rfind('\n', output.find("error:")) + 1);
    if (warns_) {
        llvm::errs() << text("{0}: warning: its kernels do not see the target's precompiled and "
                             "forced headers, which do not compile for a GPU. Move their host code "
                             "into a header that the sources include:\n"
                             "    {1}\n",
                             job_["file"], error.split('\n').first);
    }
    return bitcode;
}

Outcome Frontend::try_kernel_file(const Strings& options, const std::string& bitcode) {
    return compile(options_for_file() + Strings{"-w"} + host_.forced_includes + options,
                   job_["source"], bitcode);
}

Outcome Frontend::compile_other_source(const std::string& source, const std::string& bitcode) {
    // Code that throws or has a thread's variable then compiles, and is refused only if a kernel
    // reaches it.
    const Strings for_host_code{
        "-w",     "-fexceptions", "-fcxx-exceptions",     "-fignore-exceptions",
        "-frtti", "-D__thread=",  "-Dthread_local=static"};
    return compile(for_host_code + host_.forced_includes, source, bitcode);
}

} // namespace accel::cc
