// Functions and constants that a kernel uses, and that another source file of its target defines.
#pragma once

#include "link/frontend.hpp"

#include <llvm/ADT/StringSet.h>

namespace accel::cc {

/// Leaves the functions and the constants. The host initialises and changes its variables, and a
/// kernel that had a copy of one would silently miss that.
void keep_code_and_constants(llvm::Module& module);

/// Most sources are for the host alone, so one is compiled only when a kernel lacks a definition
/// and the source's text has that name.
class OtherSources {
public:
    /// Marks a variable that a source defines, and that kernels cannot share with the host.
    static constexpr const char* writable_attribute = "accel-writable-elsewhere";
    /// Ends the name of such a variable if it is private to its source.
    static constexpr const char* local_suffix = ".local";

    OtherSources(const Settings& job, Frontend& frontend, llvm::LLVMContext& context);
    OtherSources(const OtherSources&) = delete;
    OtherSources& operator=(const OtherSources&) = delete;
    ~OtherSources();

    /// Looks for the symbols' definitions. Returns whether it found one in a source that `link`
    /// has not used yet.
    bool search(const std::vector<llvm::GlobalValue*>& symbols);
    /// Links what the module needs of the sources that were found.
    void link(llvm::Module& module) const;

    [[nodiscard]] bool are_for_lambdas() const { return frontend_.has_lambdas(); }
    [[nodiscard]] Strings found() const;
    /// Why the sources that have the symbol's name do not compile for the GPU, as whole lines.
    [[nodiscard]] std::string failures_for(StringRef symbol) const;

private:
    struct Source {
        std::string path;
        std::string contents;
        /// Empty until the source has been compiled.
        std::string bitcode;
        std::string errors;
        llvm::StringSet<> definitions;
        bool is_found = false;
    };

    void list_sources();
    void compile(Source& source);

    const Settings& job_;
    Frontend& frontend_;
    llvm::LLVMContext& context_;
    std::vector<Source> sources_;
};

} // namespace accel::cc
