#include "lambdas/lambdas.hpp"

#include "passes/markers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace accel::cc {
namespace {

StringRef string_argument(const llvm::CallBase& call, unsigned position) {
    StringRef found;
    llvm::getConstantStringInfo(call.getArgOperand(position)->stripPointerCasts(), found);
    return found;
}

/// "physics::step" for "void physics::step<float>(int)::'lambda'(int)", and nothing for a lambda
/// that is in no function.
std::string enclosing_function(std::string closure) {
    for (const char* pattern :
         {"^typeinfo name for ", R"(\(anonymous namespace\)::)", R"(<[^<>]*>|\([^()]*\)( const)?)",
          "(::)?'(lambda|unnamed).*", "^.* "}) {
        for (const llvm::Regex unwanted(pattern); unwanted.match(closure);) {
            closure = unwanted.sub("", closure);
        }
    }
    return closure;
}

/// "for_each in main (app.cpp:12)" becomes "for_each_in_main_app_cpp_12".
std::string as_identifier(StringRef name) {
    std::string symbol = llvm::isAlpha(name.front()) ? "" : "kernel_";
    for (const char letter : name) {
        if (llvm::isAlnum(letter)) {
            symbol += letter;
        } else if (!symbol.ends_with('_')) {
            symbol += '_';
        }
    }
    return StringRef(symbol).rtrim('_').str();
}

void name_lambda(const llvm::CallBase& call, Kernel& kernel) {
    KernelManifest& manifest = kernel.manifest;
    const StringRef type = string_argument(call, 2).split("= ").second.drop_back();
    const StringRef algorithm = kernel.identifier;
    manifest.is_lambda = true;
    manifest.name = text("{0} with {1}", algorithm, type);
    if (llvm::SmallVector<StringRef> place;
        llvm::Regex(R"(^\(lambda at (.*):([0-9]+):[0-9]+\)$)").match(type, &place)) {
        const std::string function = enclosing_function(llvm::demangle(string_argument(call, 1)));
        manifest.file = place[1].str();
        llvm::to_integer(place[2], manifest.line);
        manifest.name = text("{0}{1}{2} ({3}:{4})", algorithm, function.empty() ? "" : " in ",
                             function, llvm::sys::path::filename(place[1]), place[2]);
    }
    if (const StringRef label = string_argument(call, 0); !label.empty()) {
        manifest.name = label.str();
    }
    kernel.code.symbol = as_identifier(manifest.name);
}

} // namespace

void name_lambdas(llvm::Module& module, std::vector<Kernel>& kernels) {
    for (llvm::CallBase* call : calls_of(module.getFunction(markers::name_kernel))) {
        name_lambda(*call, *std::ranges::find(kernels, call->getFunction(), &Kernel::entry));
        call->eraseFromParent();
    }
}

} // namespace accel::cc
