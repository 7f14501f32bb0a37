#include "targets/amdgcn/passes.hpp"

#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace accel::cc {
namespace {

using llvm::AtomicOrdering;

/// The caches of a compute unit need no writing back.
bool leaves_compute_unit(const llvm::Instruction& atomic) {
    llvm::SmallVector<StringRef> names;
    atomic.getContext().getSyncScopeNames(names);
    const StringRef scope = names[*llvm::getAtomicSyncScopeID(&atomic)];
    return scope.empty() || scope == "one-as" || scope.starts_with("agent");
}

AtomicOrdering without_release(AtomicOrdering order) {
    return llvm::isAcquireOrStronger(order) ? AtomicOrdering::Acquire : AtomicOrdering::Monotonic;
}

/// Returns whether the access was a release, which it no longer is.
bool take_release_from(llvm::Instruction& access) {
    AtomicOrdering order = AtomicOrdering::Monotonic;
    if (auto* store = dyn_cast<llvm::StoreInst>(&access)) {
        order = store->getOrdering();
        store->setOrdering(AtomicOrdering::Monotonic);
    } else if (auto* update = dyn_cast<llvm::AtomicRMWInst>(&access)) {
        order = update->getOrdering();
        update->setOrdering(without_release(order));
    } else if (auto* exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&access)) {
        order = exchange->getSuccessOrdering();
        exchange->setSuccessOrdering(without_release(order));
        exchange->setFailureOrdering(without_release(exchange->getFailureOrdering()));
    }
    return llvm::isReleaseOrStronger(order);
}

} // namespace

void wait_after_releases(llvm::Module& module, StringRef processor) {
    const bool is_gfx12 = processor.starts_with("gfx12");
    if (!is_gfx12 && processor != "gfx90a" && !processor.starts_with("gfx94") &&
        !processor.starts_with("gfx95") && processor != "gfx9-4-generic") {
        return;
    }
    for (llvm::Instruction* atomic : instructions_of(module)) {
        if (!atomic->isAtomic() || !leaves_compute_unit(*atomic)) {
            continue;
        }
        llvm::IRBuilder<> builder(atomic);
        if (const auto* fence = dyn_cast<llvm::FenceInst>(atomic);
            fence != nullptr && llvm::isReleaseOrStronger(fence->getOrdering())) {
            builder.SetInsertPoint(atomic->getNextNode());
        } else if (take_release_from(*atomic)) {
            builder.CreateFence(AtomicOrdering::Release, *llvm::getAtomicSyncScopeID(atomic));
        } else {
            continue;
        }
        // vmcnt(0), with the other counters at their greatest.
        constexpr u32 until_memory_is_done = 0x0f70;
        builder.CreateIntrinsic(
            builder.getVoidTy(),
            is_gfx12 ? llvm::Intrinsic::amdgcn_s_wait_storecnt : llvm::Intrinsic::amdgcn_s_waitcnt,
            {is_gfx12 ? builder.getInt16(0) : builder.getInt32(until_memory_is_done)});
    }
}

void allow_atomics_on_any_memory(llvm::Module& module) {
    for (llvm::AtomicRMWInst* update : instructions_of<llvm::AtomicRMWInst>(module)) {
        for (const char* promise : {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory",
                                    "amdgpu.ignore.denormal.mode"}) {
            update->setMetadata(promise, nullptr);
        }
    }
}

} // namespace accel::cc
