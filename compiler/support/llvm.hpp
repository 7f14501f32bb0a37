// The parts of LLVM that most of accel-cc uses, and what differs between its releases.
#pragma once

#include <accel/detail/manifest.hpp>

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Triple.h>

#include <string>
#include <vector>

namespace accel::cc {

using namespace accel::detail;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using llvm::StringRef;

using Strings = std::vector<std::string>;

/// Both vendors give these numbers.
inline constexpr unsigned shared_address_space = 3;
inline constexpr unsigned constant_address_space = 4;

template <class... Args>
std::string text(const char* format, const Args&... args) {
    return llvm::formatv(format, args...).str();
}

/// A triple, as this release's functions take it.
inline auto triple_named(const std::string& name) {
#if LLVM_VERSION_MAJOR >= 21
    return llvm::Triple(name);
#else
    return name;
#endif
}

/// A copy of the list, so that the caller can change the code while it goes through them.
template <class Kind = llvm::Instruction>
std::vector<Kind*> instructions_of(llvm::Function& function) {
    std::vector<Kind*> found;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (auto* match = dyn_cast<Kind>(&instruction)) {
            found.push_back(match);
        }
    }
    return found;
}

template <class Kind = llvm::Instruction>
std::vector<Kind*> instructions_of(llvm::Module& module) {
    std::vector<Kind*> found;
    for (llvm::Function& function : module) {
        llvm::append_range(found, instructions_of<Kind>(function));
    }
    return found;
}

/// None if the module lacks the function.
inline std::vector<llvm::CallBase*> calls_of(llvm::Function* function) {
    std::vector<llvm::CallBase*> calls;
    if (function != nullptr) {
        for (llvm::User* user : function->users()) {
            if (auto* call = dyn_cast<llvm::CallBase>(user);
                call != nullptr && call->getCalledOperand() == function) {
                calls.push_back(call);
            }
        }
    }
    return calls;
}

inline void replace(llvm::Instruction& old, llvm::Value* value) {
    old.replaceAllUsesWith(value);
    old.eraseFromParent();
}

/// In a function with source lines, LLVM inlines a call soundly only if it has a location.
inline void locate_calls(llvm::Function& function) {
    if (llvm::DISubprogram* description = function.getSubprogram()) {
        for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
            if (!call->getDebugLoc()) {
                call->setDebugLoc(llvm::DILocation::get(function.getContext(), 0, 0, description));
            }
        }
    }
}

inline u64 constant_argument(const llvm::CallBase& call, unsigned position) {
    return cast<llvm::ConstantInt>(call.getArgOperand(position))->getZExtValue();
}

/// Whether the parameter points to the launch's own bytes, which the entry never changes. It could,
/// through a mutable member.
inline bool is_constant_in_memory(const llvm::Argument& parameter) {
    return parameter.hasPointeeInMemoryValueAttr() &&
           (parameter.onlyReadsMemory() ||
            parameter.getType()->getPointerAddressSpace() == constant_address_space);
}

/// "physics::step<float>" for a function's symbol: no result and no parameters.
std::string short_name(StringRef symbol);

/// "step" for the same symbol, or for that of a variable.
std::string identifier_of(StringRef symbol);

} // namespace accel::cc
