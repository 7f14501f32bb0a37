// With only <cmath>, the global namespace has sin(double) and no sin(float), which CUDA has.
#include "checks/checks.hpp"

#include "passes/passes.hpp"

#include <llvm/Support/MemoryBuffer.h>

#include <set>

namespace accel::cc {
namespace {

/// A cast leaves no trace in the code, so the line's text has to tell that one is meant.
bool line_says_double(const std::string& path, unsigned line) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    StringRef rest = file ? (*file)->getBuffer() : "";
    for (; line > 1; --line) {
        rest = rest.split('\n').second;
    }
    return rest.split('\n').first.contains("double");
}

/// Whether no argument but a constant is a double already, and one is a float.
bool takes_only_floats(const llvm::CallBase& call) {
    const auto is_promoted = [](const llvm::Use& argument) {
        return isa<llvm::FPExtInst>(argument) && argument->getType()->isDoubleTy();
    };
    return std::ranges::any_of(call.args(), is_promoted) &&
           std::ranges::all_of(call.args(), [&](const llvm::Use& argument) {
               return is_promoted(argument) || isa<llvm::Constant>(argument) ||
                      !argument->getType()->isDoubleTy();
           });
}

} // namespace

void warn_of_promotions(llvm::Module& module, const IsLibrary& is_library) {
    std::set<std::string> warnings;
    for (const llvm::CallBase* call : instructions_of<llvm::CallBase>(module)) {
        const llvm::DILocation* at = call->getDebugLoc().get();
        const llvm::Function* callee = call->getCalledFunction();
        if (at == nullptr || callee == nullptr || !takes_only_floats(*call)) {
            continue;
        }
        const StringRef name = math_function_of(*callee);
        const std::string path = path_of(*at->getScope());
        if (!name.empty() && !is_library(path) && !line_says_double(path, at->getLine())) {
            warnings.insert(text("{0}:{1}:{2}: warning: this {3} takes a float and runs in double, "
                                 "which is slow on a GPU: write std::{3} with floats, or cast to "
                                 "double\n",
                                 path, at->getLine(), at->getColumn(), name));
        }
    }
    llvm::errs() << llvm::join(warnings, "");
}

} // namespace accel::cc
