#include "link/other_sources.hpp"

#include "link/modules.hpp"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>

namespace accel::cc {
namespace {

bool mentions(const std::string& contents, StringRef symbol) {
    return contents.find(identifier_of(symbol)) != std::string::npos;
}

} // namespace

void keep_code_and_constants(llvm::Module& module) {
    for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
        if (variable.hasAppendingLinkage()) {
            variable.eraseFromParent();
        } else if (!variable.isConstant() && !variable.isDeclaration()) {
            if (variable.hasLocalLinkage()) {
                variable.setName(variable.getName() + OtherSources::local_suffix);
            }
            variable.setInitializer(nullptr);
            variable.setComdat(nullptr);
            variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
            variable.addAttribute(OtherSources::writable_attribute);
        }
    }
}

OtherSources::OtherSources(const Settings& job, Frontend& frontend, llvm::LLVMContext& context)
    : job_(job), frontend_(frontend), context_(context) {}

OtherSources::~OtherSources() {
    for (const Source& source : sources_) {
        const llvm::FileRemover remover(source.bitcode);
    }
}

void OtherSources::list_sources() {
    const Settings target(job_["target_sources"]);
    llvm::StringSet<> seen{job_["file"]};
    const auto add = [&](const std::string& name) {
        const bool is_relative = llvm::sys::path::is_relative(name);
        llvm::SmallString<256> path(is_relative ? target["folder"] + "/" + name : name);
        llvm::sys::path::remove_dots(path, true);
        if (llvm::sys::fs::is_regular_file(path) && seen.insert(path).second) {
            Source& source = sources_.emplace_back();
            source.path = path.str();
            source.contents = read_file(source.path);
        }
    };
    for (const std::string& name : target.list("sources")) {
        const StringRef extension = llvm::sys::path::extension(name).substr(1);
        if (llvm::is_contained(target.list("extensions"), extension)) {
            add(name);
        }
    }
    std::ranges::for_each(target.list("kernel_files"), add);
    if (frontend_.has_lambdas()) {
        std::ranges::for_each(target.list("lambda_files"), add);
    }
}

void OtherSources::compile(Source& source) {
    source.bitcode = text("{0}.{1}.bc", job_["stem"], &source - sources_.data());
    if (const Outcome outcome = frontend_.compile_other_source(source.path, source.bitcode);
        !outcome.succeeded) {
        source.errors = outcome.output;
        return;
    }
    const auto module = read_module(source.bitcode, context_);
    for (const llvm::GlobalValue& symbol : module->global_values()) {
        if (!symbol.isDeclaration() && !symbol.hasLocalLinkage()) {
            source.definitions.insert(symbol.getName());
        }
    }
}

bool OtherSources::search(const std::vector<llvm::GlobalValue*>& symbols) {
    if (sources_.empty()) {
        list_sources();
    }
    bool has_more = false;
    for (const llvm::GlobalValue* symbol : symbols) {
        for (Source& source : sources_) {
            if (source.bitcode.empty() && mentions(source.contents, symbol->getName())) {
                compile(source);
            }
            if (source.definitions.contains(symbol->getName())) {
                has_more |= !std::exchange(source.is_found, true);
                break;
            }
        }
    }
    return has_more;
}

void OtherSources::link(llvm::Module& module) const {
    // One source may need another that came before it, so this goes on until none has more to give.
    llvm::StringSet<> asked;
    for (bool has_linked = true; std::exchange(has_linked, false);) {
        for (const Source& source : sources_) {
            bool is_needed = false;
            for (const llvm::GlobalValue* symbol : undefined_symbols(module)) {
                is_needed |= source.is_found && source.definitions.contains(symbol->getName()) &&
                             asked.insert(symbol->getName()).second;
            }
            if (!is_needed) {
                continue;
            }
            auto library = read_module(source.bitcode, context_);
            keep_code_and_constants(*library);
            for (const llvm::GlobalVariable& variable : library->globals()) {
                llvm::GlobalVariable* known = module.getNamedGlobal(variable.getName());
                if (known != nullptr && variable.hasAttribute(writable_attribute)) {
                    known->addAttribute(writable_attribute);
                }
            }
            link_needed(module, std::move(library));
            has_linked = true;
        }
    }
}

Strings OtherSources::found() const {
    Strings paths;
    for (const Source& source : sources_) {
        if (source.is_found) {
            paths.push_back(source.path);
        }
    }
    return paths;
}

std::string OtherSources::failures_for(StringRef symbol) const {
    std::string lines;
    for (const Source& source : sources_) {
        if (!source.errors.empty() && mentions(source.contents, symbol)) {
            lines += text("{0}: note: it may be defined here, but this file does not compile for a "
                          "GPU:\n{1}",
                          source.path, source.errors);
        }
    }
    return lines;
}

} // namespace accel::cc
