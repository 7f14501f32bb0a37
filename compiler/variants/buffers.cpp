// What the wide form assumes of its buffers.
#include "variants/draft.hpp"
#include "variants/polynomials.hpp"

namespace accel::cc {
namespace {

constexpr u64 widest_access = 16;

/// Whether the instruction may write where no Access says, or learn of what others have written.
bool is_opaque(llvm::Instruction& instruction) {
    if (const auto* fence = dyn_cast<llvm::FenceInst>(&instruction)) {
        llvm::LLVMContext& context = instruction.getContext();
        return fence->getSyncScopeID() != context.getOrInsertSyncScopeID("workgroup") &&
               fence->getSyncScopeID() != context.getOrInsertSyncScopeID("wavefront");
    }
    const std::vector<Access> accesses = accesses_of(instruction);
    if (!accesses.empty()) {
        const bool observes =
            instruction.isVolatile() || (instruction.isAtomic() && !instruction.use_empty());
        return observes && !accesses[0].avoids_buffers();
    }
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->onlyReadsMemory() || call->doesNotReturn() ||
        call->onlyAccessesInaccessibleMemory() || Check::of(&instruction) || is_audit(call) ||
        call->isLifetimeStartOrEnd()) {
        return false;
    }
    const StringRef name = call->getCalledOperand()->getName();
    return std::ranges::none_of(
        std::array{"llvm.nvvm.bar", "llvm.amdgcn.s.barrier", "llvm.amdgcn.wave.barrier"},
        [&](const char* barrier) { return name.starts_with(barrier); });
}

std::optional<u64> buffer_of(const Access& access) {
    const auto base = BoundedBase::of(access.address().base);
    return base ? argument_offset(base->pointer()) : std::nullopt;
}

/// The accesses of such a loop come side by side when it is unrolled.
bool is_count_from_constant(const Term& term) {
    const auto* counter = llvm::dyn_cast_or_null<llvm::PHINode>(term.varying);
    return term.factors.empty() && counter != nullptr &&
           std::ranges::any_of(counter->incoming_values(), llvm::IsaPred<llvm::Constant>);
}

/// For an access whose variable terms are all multiples of the widest access.
bool starts_unaligned_struct(const Access& access, const Polynomial& offset) {
    llvm::Instruction& instruction = access.instruction();
    const auto* copy = dyn_cast<llvm::MemIntrinsic>(&instruction);
    const llvm::Align known = copy != nullptr
                                  ? copy->getParamAlign(access.pointer->getOperandNo()).valueOrOne()
                              : instruction.isAtomic() ? llvm::Align(widest_access)
                                                       : llvm::getLoadStoreAlignment(&instruction);
    return offset.constant % widest_access == 0 && known < widest_access && !offset.terms.empty();
}

} // namespace

bool assume_constant_inputs(Draft& draft) {
    llvm::Function& entry = *draft.entry;
    if (!draft.knows_all_writes ||
        std::ranges::any_of(instructions_of(entry), [](auto* each) { return is_opaque(*each); })) {
        return false;
    }
    std::set<u64> inputs;
    std::vector<llvm::Instruction*> loads;
    std::vector<llvm::Instruction*> writes;
    for (const Access& access : accesses_in(entry)) {
        const auto buffer = buffer_of(access);
        if (access.writes && (buffer || access.instruction().isAtomic())) {
            writes.push_back(&access.instruction());
        } else if (const auto* load = dyn_cast<llvm::LoadInst>(&access.instruction());
                   buffer && load != nullptr && load->isSimple() &&
                   !draft.footprints.at(*buffer).is_written) {
            loads.push_back(&access.instruction());
            inputs.insert(*buffer);
        }
    }
    // The gain is that a load can move before a write. The cost is a launch that cannot start
    // early, and one in place that cannot take this form.
    const AfterWrites after(writes);
    const auto follows_write = [&](llvm::Instruction* load) { return after.has(*load); };
    if (std::ranges::none_of(loads, follows_write)) {
        return false;
    }
    for (const u64 input : inputs) {
        for (const auto& [pointer, other] : draft.footprints) {
            if (other.is_written) {
                draft.steps.require(draft.steps.compare(draft.footprints.at(input).bytes,
                                                        Relation::unequal, other.bytes),
                                    "what it reads may overlap what it writes");
            }
        }
    }
    for (llvm::Instruction* load : loads) {
        load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                          llvm::MDNode::get(entry.getContext(), {}));
    }
    draft.manifest.assumes_constant_memory = true;
    return true;
}

bool assume_alignment(Draft& draft) {
    Polynomials polynomials(*draft.entry);
    const std::vector<Access> accesses = accesses_in(*draft.entry);
    std::set<u64> gaining;
    std::set<u64> scattered;
    for (const Access& access : accesses) {
        const auto buffer = buffer_of(access);
        if (!buffer) {
            continue;
        }
        const Polynomial offset =
            polynomials.in_32_bits(polynomials.offset_of(access.address()), 0);
        const bool is_in_table =
            !offset.terms.empty() && std::ranges::all_of(offset.terms, is_count_from_constant);
        if (!is_in_table && u64{1} << offset.unit_shift() < widest_access) {
            scattered.insert(*buffer);
        } else if (is_in_table ? access.bytes < widest_access
                               : starts_unaligned_struct(access, offset)) {
            gaining.insert(*buffer);
        }
    }
    bool has_gained = false;
    for (const Access& access : accesses) {
        if (const auto buffer = buffer_of(access);
            buffer && gaining.contains(*buffer) && !scattered.contains(*buffer)) {
            require_alignment(draft, *BoundedBase::of(access.address().base));
            has_gained = true;
        }
    }
    return has_gained;
}

void require_alignment(Draft& draft, const BoundedBase& base) {
    Steps& steps = draft.steps;
    const StepId low_bits = steps.make(
        Operation::bit_and, 64,
        {steps.argument(*argument_offset(base.pointer()), 64), steps.number(widest_access - 1)});
    steps.require(steps.compare(low_bits, Relation::equal, steps.number(0)),
                  "a buffer is not aligned to 16 bytes");
    base.call->addRetAttr(
        llvm::Attribute::getWithAlignment(base.call->getContext(), llvm::Align(widest_access)));
}

} // namespace accel::cc
