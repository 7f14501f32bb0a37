// Compiling a file with lambdas as host code. clang does that, because no other compiler lays out
// a closure as clang does for a GPU.
#include "commands.hpp"
#include "link/frontend.hpp"
#include "link/modules.hpp"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Regex.h>

namespace accel::cc {
namespace {

/// The target's options for code, which may be meant for another compiler than clang.
Strings options_for_clang(const Settings& job, const HostCommand& host) {
    // What these leave in an object, only the same compiler can link.
    const llvm::Regex needs_same_compiler("^(-fprofile-.*|-ftest-coverage|--?coverage)$");
    const bool is_same = job["project_uses_clang"] == "1";
    Strings options;
    for (const StringRef word : host.code_options) {
        // Code that another compiler takes without a warning must not fail on one of clang's.
        const bool is_unfit =
            needs_same_compiler.match(word) || (word == "-Werror" && job["is_strict"] != "1");
        if (!word.starts_with("-flto") && (is_same || !is_unfit)) {
            options.push_back(word.str());
        }
    }
    const std::string complaints =
        attempt(Strings{job.list("clang").back(), "-###", "-x", "c++", "-c", "/dev/null"} + options)
            .output;
    for (const StringRef line : llvm::split(complaints, '\n')) {
        if (line.contains(": error: ") || line.contains(": warning: ")) {
            std::erase_if(options,
                          [&](const std::string& word) { return line.contains("'" + word + "'"); });
        }
    }
    // These have to follow the options that turn warnings on.
    llvm::copy_if(host.language, std::back_inserter(options),
                  [](StringRef word) { return word.starts_with("-Wno-"); });
    // With -Wpedantic, clang 22 would object to the __COUNTER__ in each ACCEL_TRY.
    options.emplace_back("-Wno-c2y-extensions");
    if (!is_same) {
        // For GCC, -fsanitize=undefined and -Wconversion leave these out.
        options.emplace_back("-fno-sanitize=function");
        if (!llvm::is_contained(options, "-Wsign-conversion")) {
            options.emplace_back("-Wno-sign-conversion");
        }
    }
    return options;
}

/// The linker keeps one copy of an inline function, and another compiler's may take a closure to
/// have another layout. So the file keeps its own, but for a function whose address may be
/// compared.
bool must_stay_private(const llvm::GlobalValue& symbol) {
    static const llvm::Regex names_a_closure("Ul.*E[0-9]*_");
    if (!symbol.hasLinkOnceODRLinkage()) {
        return false;
    }
    if (const auto* function = dyn_cast<llvm::Function>(&symbol)) {
        return !function->hasAddressTaken() || names_a_closure.match(symbol.getName());
    }
    return symbol.getName().starts_with("_ZTV") && names_a_closure.match(symbol.getName());
}

} // namespace

void build_host_object(const Settings& job, llvm::LLVMContext& context) {
    Frontend frontend(job);
    const HostCommand host(job["host_command"]);
    const std::string& stem = job["stem"];
    const Strings options = options_for_clang(job, host);
    // The options' paths may be relative. All of accel-cc's own are absolute.
    enter_folder(host.folder);

    const std::string bitcode = frontend.compile_kernel_file(options);
    const std::string listing = stem + ".symbols";
    const llvm::FileRemover removers[] = {llvm::FileRemover(bitcode), llvm::FileRemover(listing)};
    const auto module = read_module(bitcode, context);
    Layouts layouts = read_host_layouts(*module);
    std::string shared;
    for (const llvm::GlobalValue& symbol : module->global_values()) {
        if (!symbol.isDeclarationForLinker() && !symbol.hasLocalLinkage() &&
            !must_stay_private(symbol)) {
            shared += symbol.getName().str() + "\n";
        }
    }
    write_file(listing, shared);

    // clang may be older than accel-cc's LLVM, and then could not read what that wrote.
    run(Strings{job["opt"], "-passes=internalize", "-internalize-public-api-file=" + listing,
                bitcode, "-o", bitcode} +
        (host.has_debug_info ? Strings{} : Strings{"-strip-debug"}));
    run(Strings{job.list("clang").back(), "-c", "-w", bitcode, "-o", stem + ".o"} + options +
        (host.has_debug_info ? Strings{"-g"} : Strings{}));
    write_file(stem + ".d", frontend.dependencies());
    write_record(stem + ".part", layouts);
}

} // namespace accel::cc
