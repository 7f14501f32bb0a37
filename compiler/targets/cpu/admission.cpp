#include "targets/cpu/admission.hpp"

#include "checks/references.hpp"
#include "passes/markers.hpp"
#include "targets/cpu/threads.hpp"
#include "variants/accesses.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/Regex.h>

namespace accel::cc {
namespace {

/// These bound what the variants add to the time of a build.
constexpr u64 max_unsimplified_instructions = 40'000;
constexpr unsigned max_admitted_instructions = 5000;

bool is_cpu_marker(StringRef name) {
    return llvm::is_contained(markers::all, name) || name == markers::wait ||
           name == markers::has_wide_waves || name == markers::block_memory;
}

/// Both forms of a kernel call the C library's own.
bool is_pure_function(StringRef name) {
    static const llvm::Regex names(
        "^(a?(sin|cos|tan)h?|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|tgamma"
        "|fmod|remainder|fdim|fma|fmin|fmax|fabs|copysign|floor|ceil|trunc|nearbyint|l?l?rint"
        "|l?l?round|ldexp|scalbn|ilogb|nextafter|frexp|modf|strlen|memchr|memcmp|bcmp)f?$");
    return names.match(name);
}

bool is_plain_intrinsic(const llvm::IntrinsicInst& call) {
    switch (call.getIntrinsicID()) {
    // Each compiler rounds these in its own way.
    case llvm::Intrinsic::powi:
    case llvm::Intrinsic::fmuladd:
        return false;
    case llvm::Intrinsic::ldexp:
    case llvm::Intrinsic::frexp:
        return true;
    default:
        return llvm::isTriviallyVectorizable(call.getIntrinsicID()) ||
               isa<llvm::MemIntrinsic, llvm::WithOverflowInst>(call) ||
               call.isAssumeLikeIntrinsic() ||
               (call.doesNotAccessMemory() &&
                is_pure_function(
                    call.getCalledFunction()->getName().split('.').second.split('.').first));
    }
}

Obstacle calls(const llvm::GlobalValue& function) {
    return "it calls " + short_name(function.getName());
}

/// Each compiler's code would have a copy of its own.
Obstacle find_variable(const llvm::GlobalValue& symbol) {
    const auto* variable = dyn_cast<llvm::GlobalVariable>(&symbol);
    const bool is_fixed = variable != nullptr && variable->isConstant() &&
                          variable->hasDefinitiveInitializer() && !variable->isThreadLocal();
    return is_fixed ? "" : "it uses the variable " + identifier_of(symbol.getName());
}

/// A function that never returns stays a call. It may lead only to the device library.
Obstacle find_in_failure(llvm::Function& failure, References& references) {
    static const llvm::Regex library("^(_ZNK?5accel6detail.*|_ZSt[0-9]+__throw_.*|llvm\\..*"
                                     "|__assert_fail|abort|strlen|memchr|memcmp|bcmp)$");
    const Symbols symbols = references.named_from(failure);
    for (llvm::GlobalValue* symbol : symbols) {
        if (!isa<llvm::Function>(symbol)) {
            if (Obstacle found = find_variable(*symbol); !found.empty()) {
                return found;
            }
        } else if (symbol->isDeclaration() && !library.match(symbol->getName())) {
            return calls(*symbol);
        }
    }
    return references.call_indirectly(symbols) ? "it calls through a pointer" : "";
}

Obstacle find_in_call(llvm::CallBase& call, References& references) {
    llvm::Function* const callee = call.getCalledFunction();
    if (callee == nullptr || !isa<llvm::CallInst>(call)) {
        return "it has assembly, or calls through a pointer";
    }
    if (const auto wait = Wait::of(&call)) {
        return wait->has_fixed_place() ? "" : "the line of a barrier is not a constant";
    }
    if (const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&call)) {
        return is_plain_intrinsic(*intrinsic) ? "" : calls(*callee);
    }
    if (quantity_of(&call) || Check::of(&call) || callee->getName() == markers::has_wide_waves ||
        callee->getName() == markers::block_memory ||
        (callee->isDeclaration() && is_pure_function(callee->getName()))) {
        return "";
    }
    return callee->doesNotReturn() ? find_in_failure(*callee, references) : calls(*callee);
}

Obstacle find_in_operands(llvm::Instruction& instruction, References& references) {
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    Symbols named;
    for (const llvm::Use& operand : instruction.operands()) {
        if (call == nullptr || !call->isCallee(&operand)) {
            add_symbols_in(*operand, named);
        }
        const llvm::Type* const type = operand->getType()->getScalarType();
        if (type->isFloatingPointTy() && !type->isFloatTy() && !type->isDoubleTy()) {
            return "it has a floating-point type other than float and double";
        }
    }
    for (llvm::GlobalValue* root : named) {
        for (const llvm::GlobalValue* symbol : references.named_from(*root)) {
            if (isa<llvm::Function>(symbol)) {
                return "it takes the address of " + short_name(symbol->getName());
            }
            const bool is_array = symbol == root && root->getAddressSpace() == shared_address_space;
            if (Obstacle found = find_variable(*symbol); !found.empty() && !is_array) {
                return found;
            }
        }
    }
    return "";
}

/// Whether what the instruction reads decides a branch. The loop around a compare-and-swap does not
/// count, because it never waits for a thread that is not running.
bool decides_branch(llvm::Instruction& read) {
    llvm::SetVector<llvm::Value*> reached;
    reached.insert(&read);
    for (std::size_t next = 0; next < reached.size(); ++next) {
        for (llvm::User* user : reached[next]->users()) {
            if (cast<llvm::Instruction>(user)->isTerminator()) {
                return true;
            }
            if (!isa<llvm::AtomicCmpXchgInst>(user)) {
                reached.insert(user);
            }
        }
    }
    return false;
}

/// A failure ends its whole block, whose other threads might have been about to end such a wait.
bool may_poll(llvm::Function& entry) {
    for (auto cycle = llvm::scc_begin(&entry); !cycle.isAtEnd(); ++cycle) {
        for (llvm::BasicBlock* block : *cycle) {
            for (llvm::Instruction& instruction : *block) {
                const auto* swap = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
                const bool takes_lock =
                    swap != nullptr && isa<llvm::Constant>(swap->getCompareOperand());
                if (cycle.hasCycle() && instruction.isAtomic() && (swap == nullptr || takes_lock) &&
                    decides_branch(instruction)) {
                    return true;
                }
            }
        }
    }
    return false;
}

Obstacle find_in_instruction(llvm::Instruction& instruction, const HostOptions& options) {
    const unsigned code = instruction.getOpcode();
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    // A division by a constant, and a square, may become a multiplication.
    const bool multiplies =
        code == llvm::Instruction::FMul ||
        (code == llvm::Instruction::FDiv && isa<llvm::Constant>(instruction.getOperand(1))) ||
        (call != nullptr && call->getCalledOperand()->getName().contains("pow"));
    if (options.may_fuse && multiplies) {
        return "the host's compiler may fuse its multiplications (-ffp-contract=off forbids that)";
    }
    if (isa<llvm::FPMathOperator>(instruction) &&
        (instruction.hasAllowContract() || instruction.hasAllowReassoc() ||
         instruction.hasAllowReciprocal() || instruction.hasApproxFunc())) {
        return "a pragma loosens its arithmetic";
    }
    if (instruction.isVolatile() || isa<llvm::FenceInst>(instruction)) {
        return "it has a volatile access or a fence";
    }
    const auto* local = dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && !local->isStaticAlloca()) {
        return "its stack frame has no fixed size";
    }
    if (isa<llvm::IndirectBrInst, llvm::VAArgInst>(instruction) || instruction.isEHPad()) {
        return text("it has the instruction {0}", instruction.getOpcodeName());
    }
    for (const Access& access : accesses_of(instruction)) {
        llvm::SmallVector<const llvm::Value*> objects;
        llvm::getUnderlyingObjects(access.pointer->get(), objects, nullptr, 0);
        if (access.writes && llvm::any_of(objects, llvm::IsaPred<llvm::Argument>)) {
            return "it writes to its arguments";
        }
    }
    return "";
}

class InlinedSize {
public:
    u64 of(llvm::Function& function) {
        if (function.doesNotReturn()) {
            return 0;
        }
        if (function.isDeclaration()) {
            const StringRef name = function.getName();
            if (!function.isIntrinsic() && !is_cpu_marker(name) && !is_pure_function(name)) {
                obstacle = calls(function);
            }
            return 0;
        }
        // A function that is recursive meets itself, and finds this size.
        if (const auto [known, is_new] =
                sizes_.try_emplace(&function, max_unsimplified_instructions);
            !is_new) {
            return known->second;
        }
        u64 size = function.getInstructionCount();
        for (llvm::CallBase* call : instructions_of<llvm::CallBase>(function)) {
            size += call->getCalledFunction() != nullptr ? of(*call->getCalledFunction()) : 0;
        }
        return sizes_[&function] = std::min(size, max_unsimplified_instructions);
    }

    Obstacle obstacle;

private:
    llvm::DenseMap<llvm::Function*, u64> sizes_;
};

} // namespace

Obstacle find_early_obstacle(llvm::Function& entry) {
    InlinedSize size;
    const bool is_large = size.of(entry) >= max_unsimplified_instructions;
    return is_large && size.obstacle.empty() ? "it is too large, or recursive" : size.obstacle;
}

Obstacle find_obstacle(llvm::Function& entry, const HostOptions& options) {
    if (entry.getInstructionCount() > max_admitted_instructions) {
        return "it is too large";
    }
    References references(*entry.getParent());
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        auto* const call = dyn_cast<llvm::CallBase>(&instruction);
        for (const Obstacle& found : {call != nullptr ? find_in_call(*call, references) : "",
                                      find_in_operands(instruction, references),
                                      find_in_instruction(instruction, options)}) {
            if (!found.empty()) {
                return found;
            }
        }
    }
    return may_poll(entry) ? "it may wait for another thread in a loop" : "";
}

} // namespace accel::cc
