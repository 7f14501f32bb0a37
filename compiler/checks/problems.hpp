// Collecting what cannot work, each with its line and the chain of calls from a kernel.
#pragma once

#include "link/kernels.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <functional>

namespace accel::cc {

using IsLibrary = std::function<bool(StringRef path)>;

/// The path of the file that holds a scope.
std::string path_of(const llvm::DIScope& scope);

/// Make it while the module has its source lines. It can word a problem after they are gone.
class Problems {
public:
    Problems(const std::vector<Kernel>& kernels, IsLibrary is_library);

    /// `more` is whole lines, which follow the chain of calls.
    void add(const llvm::Instruction& at, const std::string& problem, const std::string& more = "");
    /// For a place where a kernel uses the symbol, or for the kernel whose entry it is.
    void add(const llvm::GlobalValue& symbol, const std::string& problem,
             const std::string& more = "");
    /// Throws a Refusal if any was added.
    void refuse_any() const;

    /// The lines for a problem somewhere in a function, which may be unknown.
    [[nodiscard]] std::string explain(StringRef symbol, const std::string& problem) const;

private:
    /// The first use of a symbol that a search from the entries meets.
    struct Use {
        /// Empty for an entry.
        std::string user;
        const llvm::DILocation* location = nullptr;
        /// Where the symbol is defined, if it is a function.
        const llvm::DISubprogram* definition = nullptr;
    };
    struct Frame {
        std::string function;
        std::string file;
        unsigned line;
    };

    [[nodiscard]] std::string wording(const Use& use, const std::string& problem) const;
    void keep(const std::string& lines, const std::string& problem);

    IsLibrary is_library_;
    /// The header with the entries' own code, which no chain shows.
    const llvm::DIFile* entry_file_ = nullptr;
    llvm::StringMap<Use> uses_;
    llvm::StringMap<Frame> kernels_;
    llvm::StringSet<> known_;
    std::string report_;
};

} // namespace accel::cc
