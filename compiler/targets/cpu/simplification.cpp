#include "passes/passes.hpp"
#include "targets/cpu/cpu.hpp"
#include "targets/cpu/threads.hpp"

#include <llvm/Transforms/IPO/Internalize.h>

namespace accel::cc {
namespace {

void forget_variables(llvm::Module& module) {
    for (const char* name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations",
                             "llvm.global_ctors", "llvm.global_dtors"}) {
        if (llvm::GlobalVariable* list = module.getNamedGlobal(name)) {
            list->eraseFromParent();
        }
    }
    for (llvm::GlobalVariable& variable : module.globals()) {
        if (!variable.isConstant() && variable.getAddressSpace() != shared_address_space) {
            variable.setInitializer(nullptr);
            variable.setComdat(nullptr);
            variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
        }
    }
}

void describe_cpu_markers(llvm::Module& module) {
    describe_calls(module);
    for (const StringRef name : {markers::has_wide_waves, markers::block_memory}) {
        if (llvm::Function* marker = module.getFunction(name)) {
            marker->setDoesNotAccessMemory();
            marker->setWillReturn();
            marker->setSpeculatable();
        }
    }
    if (llvm::Function* wait = module.getFunction(markers::wait)) {
        // Each keeps its line, and LLVM copies none into the two sides of a branch.
        wait->addFnAttr(llvm::Attribute::NoMerge);
        wait->setConvergent();
    }
}

/// LLVM would turn some powers into calls of other functions, which round differently.
void hide_powers(llvm::Module& module) {
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(module)) {
        llvm::Type* const type = call->getType();
        if (call->getIntrinsicID() == llvm::Intrinsic::pow &&
            (type->isFloatTy() || type->isDoubleTy())) {
            call->setCalledFunction(module.getOrInsertFunction(type->isFloatTy() ? "powf" : "pow",
                                                               call->getFunctionType()));
        }
        if (is_call_of(call, "pow") || is_call_of(call, "powf")) {
            call->addFnAttr(llvm::Attribute::NoBuiltin);
            call->setDoesNotAccessMemory();
            call->setDoesNotThrow();
        }
    }
}

/// Every compiler writes these two as arithmetic, which may differ from the library's last bit.
void expand_powers(llvm::Function& entry) {
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(entry)) {
        if (!is_call_of(call, "pow") && !is_call_of(call, "powf")) {
            continue;
        }
        llvm::IRBuilder<> builder(call);
        llvm::Value* const base = call->getArgOperand(0);
        const auto* exponent = dyn_cast<llvm::ConstantFP>(call->getArgOperand(1));
        if (exponent != nullptr && exponent->isExactlyValue(2)) {
            replace(*call, builder.CreateFMul(base, base));
        } else if (exponent != nullptr && exponent->isExactlyValue(-1)) {
            replace(*call, builder.CreateFDiv(llvm::ConstantFP::get(call->getType(), 1), base));
        }
    }
}

} // namespace

void simplify_for_cpu(llvm::Module& module, llvm::ArrayRef<Kernel> kernels,
                      llvm::TargetMachine& machine) {
    for (llvm::CallBase* begin : calls_of(module.getFunction(markers::begin_kernel))) {
        begin->eraseFromParent();
    }
    allocate_shared_arrays(module);
    forget_variables(module);
    llvm::DenseSet<const llvm::GlobalValue*> entries;
    for (const Kernel& kernel : kernels) {
        entries.insert(kernel.entry);
        // The passes of variants/ know the arguments by this attribute.
        llvm::Type* const byte = llvm::Type::getInt8Ty(module.getContext());
        kernel.entry->addParamAttr(
            0, llvm::Attribute::getWithByValType(
                   module.getContext(), llvm::ArrayType::get(byte, kernel.argument_bytes)));
        kernel.entry->setLinkage(llvm::GlobalValue::ExternalLinkage);
        kernel.entry->setComdat(nullptr);
    }
    llvm::internalizeModule(
        module, [&](const llvm::GlobalValue& symbol) { return entries.contains(&symbol); });
    run_pipeline(module, machine, "globaldce");

    for (llvm::Function& function : module) {
        for (const char* name : {"target-cpu", "target-features", "tune-cpu"}) {
            function.removeFnAttr(name);
        }
        if (!function.isDeclaration() && !function.doesNotReturn() && !function.hasOptNone() &&
            !entries.contains(&function)) {
            function.removeFnAttr(llvm::Attribute::NoInline);
            function.addFnAttr(llvm::Attribute::AlwaysInline);
            function.setConvergent();
        }
    }
    describe_cpu_markers(module);
    hide_powers(module);
    simplify(module, machine);
    for (const Kernel& kernel : kernels) {
        expand_powers(*kernel.entry);
        read_tables_in_place(*kernel.entry);
        run_pipeline(*kernel.entry, machine, "lower-constant-intrinsics,sroa,dce");
    }
}

} // namespace accel::cc
