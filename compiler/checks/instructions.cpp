#include "checks/checks.hpp"

#include "variants/accesses.hpp"

namespace accel::cc {
namespace {

/// The type that an atomic instruction accesses, or null for any other instruction.
llvm::Type* atomic_type(llvm::Instruction& instruction) {
    if (!instruction.isAtomic() || isa<llvm::FenceInst>(instruction)) {
        return nullptr;
    }
    return isa<llvm::LoadInst>(instruction)    ? instruction.getType()
           : isa<llvm::StoreInst>(instruction) ? instruction.getOperand(0)->getType()
                                               : instruction.getOperand(1)->getType();
}

bool is_wide_or_unaligned_atomic(llvm::Instruction& instruction) {
    if (llvm::Type* type = atomic_type(instruction)) {
        return instruction.getDataLayout().getTypeStoreSize(type) > 8;
    }
    // clang calls a library for the atomics that it knows a processor to lack.
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return callee != nullptr && callee->isDeclaration() &&
           callee->getName().starts_with("__atomic_");
}

bool computes_in_128_bits(const llvm::Instruction& instruction) {
    const auto is_wide = [](const llvm::Value* value) {
        const llvm::Type* type = value->getType()->getScalarType();
        return type->isFloatingPointTy() && type->getPrimitiveSizeInBits() > 64;
    };
    return is_wide(&instruction) || std::ranges::any_of(instruction.operand_values(), is_wide);
}

bool writes_constant_memory(const Access& access) {
    const llvm::Value* const base = access.address().base;
    return access.writes && isa<llvm::GlobalVariable>(base) &&
           base->getType()->getPointerAddressSpace() == constant_address_space;
}

/// Null if a GPU can run the instruction.
const char* objection_to(llvm::Instruction& instruction) {
    if (is_wide_or_unaligned_atomic(instruction)) {
        return "a GPU's atomic operations take at most 8 bytes, aligned to their size, and this "
               "std::atomic or std::atomic_ref does not fit that";
    }
    if (computes_in_128_bits(instruction)) {
        return "a GPU has no floating-point type that is wider than double";
    }
    if (isa<llvm::IndirectBrInst, llvm::CallBrInst>(instruction)) {
        return "a GPU has no computed goto: write a switch";
    }
    if (const auto* local = dyn_cast<llvm::AllocaInst>(&instruction);
        local != nullptr && !local->isStaticAlloca()) {
        return "a GPU has no alloca and no variable-length arrays: take a fixed array or a vector";
    }
    if (const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&instruction)) {
        switch (intrinsic->getIntrinsicID()) {
        case llvm::Intrinsic::returnaddress:
        case llvm::Intrinsic::frameaddress:
        case llvm::Intrinsic::eh_sjlj_setjmp:
        case llvm::Intrinsic::eh_sjlj_longjmp:
            return "code on a GPU cannot inspect or unwind its stack";
        default:
            break;
        }
    }
    return nullptr;
}

} // namespace

void refuse_writes_to_constants(llvm::Module& module, const std::vector<Kernel>& kernels,
                                const IsLibrary& is_library) {
    for (llvm::Instruction* instruction : instructions_of(module)) {
        if (std::ranges::any_of(accesses_of(*instruction), writes_constant_memory)) {
            Problems problems(kernels, is_library);
            problems.add(*instruction, "a kernel cannot write to __constant__ memory");
            problems.refuse_any();
        }
    }
}

void check_instructions(llvm::Module& module, Problems& problems) {
    for (llvm::Instruction* instruction : instructions_of(module)) {
        if (const char* objection = objection_to(*instruction)) {
            problems.add(*instruction, objection);
        }
    }
}

} // namespace accel::cc
