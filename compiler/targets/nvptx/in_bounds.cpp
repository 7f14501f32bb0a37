#include "passes/markers.hpp"
#include "targets/nvptx/passes.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace accel::cc {
namespace {

/// A larger kernel gains too little to be worth compiling twice.
constexpr unsigned max_variant_instructions = 220;

StringRef callee_name(const llvm::CallInst& call) { return call.getCalledOperand()->getName(); }

bool is_bounds_claim(const llvm::CallInst* call) {
    return callee_name(*call) == markers::holds_in_bounds;
}

void assume_in_bounds(llvm::Function& variant) {
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(variant)) {
        StringRef name = callee_name(*call);
        if (is_bounds_claim(call)) {
            llvm::IRBuilder<>(call).CreateAssumption(call->getArgOperand(0));
            call->eraseFromParent();
        } else if (name.consume_front("llvm.nvvm.read.ptx.sreg.") &&
                   (name.consume_back(".y") || name.consume_back(".z"))) {
            const bool is_size = name.consume_front("n");
            if (name == "tid" || name == "ctaid") {
                replace(*call, llvm::ConstantInt::get(call->getType(), is_size ? 1 : 0));
            }
        }
    }
}

} // namespace

void add_in_bounds_variants(llvm::Module& module, std::vector<Kernel>& kernels,
                            llvm::TargetMachine& machine) {
    llvm::Function* marker = module.getFunction(markers::holds_in_bounds);
    for (llvm::CallBase* claim : calls_of(marker)) {
        if (claim->getArgOperand(0) == llvm::ConstantInt::getTrue(module.getContext())) {
            claim->eraseFromParent();
        }
    }
    for (Kernel& kernel : kernels) {
        if (kernel.entry->getInstructionCount() > max_variant_instructions ||
            std::ranges::none_of(instructions_of<llvm::CallInst>(*kernel.entry), is_bounds_claim)) {
            continue;
        }
        llvm::ValueToValueMapTy copies;
        llvm::Function* variant = llvm::CloneFunction(kernel.entry, copies);
        variant->setName(with_tag(kernel.entry->getName(), "in_bounds"));
        if (llvm::DISubprogram* description = variant->getSubprogram()) {
            description->replaceLinkageName(
                llvm::MDString::get(module.getContext(), variant->getName()));
        }
        assume_in_bounds(*variant);
        run_pipeline(*variant, machine, "instsimplify,gvn,simplifycfg,adce");
        kernel.variants.push_back(variant);
        kernel.code.variants.push_back({Condition::in_bounds, variant->getName().str()});
    }
    for (llvm::CallBase* claim : calls_of(marker)) {
        claim->eraseFromParent();
    }
}

} // namespace accel::cc
