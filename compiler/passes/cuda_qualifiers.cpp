// What accel/detail/cuda/qualifiers.hpp leaves as annotations.
#include "checks/problems.hpp"
#include "passes/markers.hpp"
#include "passes/passes.hpp"
#include "support/errors.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/ReplaceConstant.h>

namespace accel::cc {
namespace {

constexpr StringRef shared_annotation = "accel_shared";

bool spells(llvm::Value* string, StringRef name) {
    StringRef found;
    return llvm::getConstantStringInfo(string->stripPointerCasts(), found) && found == name;
}

/// Each symbol with that annotation, and the variable that holds its arguments, or a null pointer.
llvm::MapVector<llvm::Value*, llvm::Value*> annotated(llvm::Module& module, StringRef name) {
    llvm::MapVector<llvm::Value*, llvm::Value*> found;
    if (llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global.annotations")) {
        for (llvm::Value* value : list->getInitializer()->operand_values()) {
            auto& item = *cast<llvm::Constant>(value);
            if (spells(item.getOperand(1), name)) {
                found[item.getOperand(0)->stripPointerCasts()] =
                    item.getOperand(4)->stripPointerCasts();
            }
        }
    }
    return found;
}

void redirect(llvm::Value& old, llvm::GlobalVariable& variable) {
    llvm::Constant* const generic = llvm::ConstantExpr::getPointerCast(
        &variable, llvm::PointerType::getUnqual(old.getContext()));
    for (llvm::User* user : llvm::make_early_inc_range(old.users())) {
        if (auto* change = dyn_cast<llvm::AddrSpaceCastInst>(user);
            change != nullptr && change->getType() == generic->getType()) {
            replace(*change, generic);
        }
    }
    old.replaceAllUsesWith(llvm::ConstantExpr::getPointerCast(generic, old.getType()));
}

/// In CUDA such a variable is static, and `[=]` does not capture it. Here clang would copy it.
void refuse_copying_captures(llvm::AllocaInst& local, const llvm::DebugInfoFinder& types) {
    for (const llvm::DbgVariableRecord* record : llvm::findDVRDeclares(&local)) {
        const llvm::DILocalVariable& variable = *record->getVariable();
        for (const llvm::DIType* type : types.types()) {
            const auto* member = dyn_cast<llvm::DIDerivedType>(type);
            if (member == nullptr || member->getTag() != llvm::dwarf::DW_TAG_member ||
                member->getName() != variable.getName() || !member->getScope()->getName().empty() ||
                member->getBaseType()->getTag() == llvm::dwarf::DW_TAG_reference_type) {
                continue;
            }
            const llvm::DIScope* scope = member->getScope();
            while (scope != nullptr && scope != variable.getScope()->getSubprogram()) {
                scope = scope->getScope();
            }
            if (scope != nullptr && member->getLine() >= variable.getLine()) {
                throw Refusal(text("{0}:{1}: error: this lambda would copy the __shared__ variable "
                                   "{2}\n    Capture it by reference, or declare it static.\n",
                                   path_of(*member), member->getLine(), variable.getName()));
            }
        }
    }
}

void move_shared_locals(llvm::Module& module) {
    std::optional<llvm::DebugInfoFinder> types;
    for (llvm::IntrinsicInst* call : instructions_of<llvm::IntrinsicInst>(module)) {
        if (call->getIntrinsicID() != llvm::Intrinsic::var_annotation ||
            !spells(call->getArgOperand(1), shared_annotation)) {
            continue;
        }
        auto* const local = dyn_cast<llvm::AllocaInst>(call->getArgOperand(0)->stripPointerCasts());
        if (local == nullptr || !local->isStaticAlloca()) {
            refuse(
                "{0} returns a __shared__ variable, or gives one no fixed size: declare it static",
                short_name(call->getFunction()->getName()));
        }
        if (!types) {
            types.emplace().processModule(module);
        }
        refuse_copying_captures(*local, *types);
        local->setMetadata(shared_annotation, llvm::MDNode::get(module.getContext(), {}));
        call->eraseFromParent();
    }
    for (llvm::IntrinsicInst* call : instructions_of<llvm::IntrinsicInst>(module)) {
        if (call->isLifetimeStartOrEnd()) {
            const auto* local = dyn_cast<llvm::AllocaInst>(
                call->getArgOperand(call->arg_size() - 1)->stripPointerCasts());
            if (local != nullptr && local->hasMetadata(shared_annotation)) {
                call->eraseFromParent();
            }
        }
    }
    for (llvm::AllocaInst* local : instructions_of<llvm::AllocaInst>(module)) {
        if (local->hasMetadata(shared_annotation)) {
            redirect(*local,
                     add_shared_array(module, local->getAllocatedType(), local->getAlign()));
            local->eraseFromParent();
        }
    }
}

bool is_extern_shared(const llvm::GlobalVariable& variable) {
    // One in an unnamed namespace cannot have the mark.
    return variable.isDeclaration() && variable.getValueType()->isArrayTy() &&
           (variable.hasExternalWeakLinkage() || variable.getName().contains("_GLOBAL__N_"));
}

void use_dynamic_memory(llvm::GlobalVariable& array) {
    llvm::Module& module = *array.getParent();
    if (llvm::Triple(module.getTargetTriple()).isX86()) {
        llvm::convertUsersOfConstantsToInstructions({&array});
        for (llvm::Use& use : llvm::make_early_inc_range(array.uses())) {
            if (auto* user = dyn_cast<llvm::Instruction>(use.getUser())) {
                use = llvm::IRBuilder<>(&*user->getFunction()->getEntryBlock().begin())
                          .CreateCall(
                              module.getOrInsertFunction(markers::block_memory, array.getType()));
            }
        }
        return;
    }
    llvm::GlobalVariable* memory = module.getNamedGlobal(markers::dynamic_shared);
    if (memory == nullptr) {
        memory = &add_shared_array(module, array.getValueType(), llvm::Align(16));
        memory->setName(markers::dynamic_shared);
        memory->setInitializer(nullptr);
        memory->setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
    memory->setAlignment(std::max(memory->getAlign().valueOrOne(), array.getAlign().valueOrOne()));
    redirect(array, *memory);
}

} // namespace

void apply_shared_qualifiers(llvm::Module& module) {
    move_shared_locals(module);
    for (const auto& [symbol, arguments] : annotated(module, shared_annotation)) {
        auto& variable = *cast<llvm::GlobalVariable>(symbol);
        redirect(variable, add_shared_array(module, variable.getValueType(),
                                            variable.getAlign().valueOrOne()));
    }
    for (llvm::GlobalVariable& variable : module.globals()) {
        if (is_extern_shared(variable) && variable.getAddressSpace() != shared_address_space) {
            use_dynamic_memory(variable);
        }
    }
}

void apply_constant_qualifiers(llvm::Module& module) {
    for (const auto& [symbol, arguments] : annotated(module, "accel_constant")) {
        auto& old = *cast<llvm::GlobalVariable>(symbol);
        auto* const moved = new llvm::GlobalVariable(
            module, old.getValueType(), old.isConstant(), llvm::GlobalValue::InternalLinkage,
            old.getInitializer(), "", nullptr, llvm::GlobalValue::NotThreadLocal,
            constant_address_space);
        moved->setAlignment(std::max(old.getAlign().valueOrOne(), llvm::Align(4)));
        moved->takeName(&old);
        redirect(old, *moved);
    }
}

void apply_launch_bounds(llvm::Module& module, std::vector<Kernel>& kernels) {
    for (const auto& [function, arguments] : annotated(module, "accel_bounds")) {
        const llvm::Constant* const bounds =
            cast<llvm::GlobalVariable>(arguments)->getInitializer();
        const auto bound = [&](unsigned at) -> u32 {
            const auto* number =
                llvm::dyn_cast_or_null<llvm::ConstantInt>(bounds->getAggregateElement(at));
            return number != nullptr ? static_cast<u32>(number->getZExtValue()) : 0;
        };
        for (Kernel& kernel : kernels) {
            if (kernel.function == function && kernel.manifest.max_threads == 0) {
                kernel.manifest.max_threads = std::min(bound(0), 1024U);
                kernel.min_blocks = bound(1);
            }
        }
    }
}

} // namespace accel::cc
