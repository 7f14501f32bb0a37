// The way of one entry, from the proofs of its checks to the function that runs a block.
#include "passes/passes.hpp"
#include "targets/cpu/cpu.hpp"
#include "targets/cpu/plan.hpp"
#include "variants/draft.hpp"

#include <llvm/Transforms/Utils/Local.h>

namespace accel::cc {
namespace {

/// With fewer threads in a row, running a loop in step costs more than it gains.
constexpr std::int64_t least_stepped_width = 4;
/// Once there is a cut, each thread needs a copy of its private arrays.
constexpr u64 max_stepped_private_bytes = 128;

/// The loops run only the threads that are launched. The test served the proofs.
void drop_launch_tests(llvm::Function& entry) {
    const auto is = [](llvm::Value* value, Quantity quantity) {
        const auto* extension = dyn_cast<llvm::ZExtInst>(value);
        return quantity_of(extension != nullptr ? extension->getOperand(0) : value) == quantity;
    };
    for (llvm::ICmpInst* test : instructions_of<llvm::ICmpInst>(entry)) {
        if (is(test->getOperand(0), Quantity::threads)) {
            test->swapOperands();
        }
        const bool is_below = test->getPredicate() == llvm::CmpInst::ICMP_ULT;
        if ((is_below || test->getPredicate() == llvm::CmpInst::ICMP_UGE) &&
            is(test->getOperand(0), Quantity::global_index) &&
            is(test->getOperand(1), Quantity::threads)) {
            replace(*test, llvm::ConstantInt::getBool(test->getType(), is_below));
        }
    }
}

/// What these say of one thread's run would be wrong of a loop over many. Shared memory may change
/// its type at a barrier, which will no longer stand in the optimiser's way.
void drop_hints(llvm::Function& entry) {
    for (llvm::Instruction* instruction : instructions_of(entry)) {
        instruction->dropDbgRecords();
        for (const unsigned kind :
             {llvm::LLVMContext::MD_alias_scope, llvm::LLVMContext::MD_noalias,
              llvm::LLVMContext::MD_access_group, llvm::LLVMContext::MD_tbaa,
              llvm::LLVMContext::MD_tbaa_struct}) {
            instruction->setMetadata(kind, nullptr);
        }
        if (const auto* call = dyn_cast<llvm::IntrinsicInst>(instruction);
            call != nullptr && call->isAssumeLikeIntrinsic()) {
            replace(*instruction, call->getType()->isVoidTy() || call->arg_size() == 0 ||
                                          call->getArgOperand(0)->getType() != call->getType()
                                      ? llvm::PoisonValue::get(call->getType())
                                      : call->getArgOperand(0));
        }
    }
}

u64 private_bytes(llvm::Function& entry) {
    u64 bytes = 0;
    for (llvm::AllocaInst* local : instructions_of<llvm::AllocaInst>(entry)) {
        if (is_private_array(local)) {
            bytes += local->getAllocationSize(entry.getDataLayout())->getFixedValue();
        }
    }
    return bytes;
}

/// A profiler then shows the kernel's lines in the variant.
void move_source_lines(llvm::Function& from, llvm::Function& to) {
    llvm::DISubprogram* const description = from.getSubprogram();
    if (description == nullptr) {
        return;
    }
    from.deleteBody();
    to.setSubprogram(description);
    locate_calls(to);
}

} // namespace

BlockFunction split_entry(llvm::Function& entry, llvm::TargetMachine& machine, bool is_audited) {
    Draft draft{&entry, is_audited};
    simplify_positions(draft);
    run_pipeline(entry, machine,
                 "instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify,loop-mssa(licm)");
    prove_checks(draft);
    remove_settled_checks(draft);
    for (const Check& check : checks_in(entry)) {
        draft.report.insert(check.describe(Fate::kept));
    }
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(entry)) {
        if (const auto base = BoundedBase::of(call)) {
            replace(*call, base->pointer());
        }
    }
    if (draft.is_flat) {
        drop_launch_tests(entry);
    }
    drop_hints(entry);
    // Without its checks, a short loop may be worth unrolling, and its arrays fit in registers. An
    // access that both sides of a branch make needs no mask once they are joined.
    run_pipeline(entry, machine,
                 "instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify,lcssa,"
                 "loop(loop-unroll-full),sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
                 "simplifycfg<sink-common-insts>,adce,lower-switch,loop-simplify,loop-mssa(licm)");
    drop_hints(entry);
    llvm::removeUnreachableBlocks(entry);
    const u64 shared_bytes = adopt_shared_memory(entry);

    const Plan plan = make_plan(entry, private_bytes(entry) <= max_stepped_private_bytes);
    Steps& steps = draft.steps;
    if (plan.has_stepped_loops) {
        steps.require(steps.compare(steps.quantity(Quantity::block_size), Relation::at_least,
                                    steps.number(least_stepped_width)),
                      "its blocks are too narrow to gain by it");
    }
    if (shared_bytes != 0) {
        const auto room = static_cast<std::int64_t>(cpu_shared_bytes - shared_bytes);
        steps.require(steps.compare(steps.quantity(Quantity::shared_bytes), Relation::at_most,
                                    steps.number(room)),
                      "its shared memory may not fit");
    }
    llvm::Function* const function = write_block_function(entry, plan, draft.is_flat);
    if (function != nullptr) {
        move_source_lines(entry, *function);
    }
    return {function, steps.condition(), {draft.report.begin(), draft.report.end()}};
}

} // namespace accel::cc
