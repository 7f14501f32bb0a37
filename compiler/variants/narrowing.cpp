// A GPU has registers of 32 bits, and takes several instructions for one product in 64.
#include "variants/draft.hpp"
#include "variants/loop_analyses.hpp"
#include "variants/polynomials.hpp"

namespace accel::cc {
namespace {

/// The part of an offset that an access holds itself, in units. BoundedBase leaves room for it.
constexpr std::int64_t max_displacement = 1 << 21;

class Narrower {
public:
    explicit Narrower(llvm::Function& entry) : polynomials_(entry), analyses_(entry) {}

    void narrow(const Access& access) {
        const Address address = access.address();
        const auto base = BoundedBase::of(address.base);
        if (!base || steps_evenly(access)) {
            return;
        }
        const Polynomial offset = polynomials_.offset_of(address);
        const unsigned shift = base->unit_shift();
        if (offset.terms.empty() || offset.unit_shift() < shift) {
            return;
        }
        Polynomial units = polynomials_.in_32_bits(offset, shift);
        std::int64_t displacement = static_cast<std::int32_t>(units.constant);
        if (std::abs(displacement) > max_displacement) {
            displacement = 0;
        } else {
            units.constant = 0;
        }

        llvm::IRBuilder<> builder(&access.instruction());
        llvm::Type* const byte = builder.getInt8Ty();
        const u64 unit = u64{1} << shift;
        llvm::Value* pointer =
            builder.CreateGEP(llvm::ArrayType::get(byte, unit), base->call,
                              builder.CreateSExt(sum_of(builder, units), builder.getInt64Ty()));
        pointer = builder.CreateConstGEP1_64(
            byte, pointer, static_cast<u64>(displacement) * unit + offset.constant % unit);
        access.pointer->set(builder.CreateAddrSpaceCast(pointer, access.pointer->get()->getType()));
    }

private:
    /// The code generator gives such an access a pointer that each turn advances, which is cheaper.
    bool steps_evenly(const Access& access) {
        const llvm::Loop* const loop = analyses_.loops.getLoopFor(access.instruction().getParent());
        return loop != nullptr && analyses_.evolution.hasComputableLoopEvolution(
                                      analyses_.evolution.getSCEV(access.pointer->get()), loop);
    }

    /// Terms of one group share a multiplication. What neighbouring accesses have in common comes
    /// first, and what changes in a loop last.
    [[nodiscard]] auto group_of(const Term& term) const {
        const auto* instruction = llvm::dyn_cast_or_null<llvm::Instruction>(term.varying);
        std::vector<unsigned> ranks;
        for (llvm::Value* factor : term.factors) {
            ranks.push_back(polynomials_.rank(factor));
        }
        return std::tuple(
            instruction != nullptr ? analyses_.loops.getLoopDepth(instruction->getParent()) : 0,
            term.varying == nullptr, ranks);
    }

    llvm::Value* sum_of(llvm::IRBuilder<>& builder, Polynomial sum) const {
        std::ranges::sort(sum.terms, {}, [&](const Term& term) {
            return std::pair(group_of(term), polynomials_.rank(term.varying));
        });
        const auto number = [&](u64 value) { return builder.getInt32(static_cast<u32>(value)); };
        const auto word = [&](llvm::Value* value) {
            return builder.CreateSExtOrTrunc(value, builder.getInt32Ty());
        };
        llvm::Value* total = number(sum.constant);
        for (const Term* term = sum.terms.begin(); term != sum.terms.end();) {
            const Term& first = *term;
            llvm::Value* part = number(0);
            for (; term != sum.terms.end() && group_of(*term) == group_of(first); ++term) {
                llvm::Value* const coefficient = number(term->coefficient);
                part = builder.CreateAdd(part,
                                         term->varying != nullptr
                                             ? builder.CreateMul(word(term->varying), coefficient)
                                             : coefficient);
            }
            for (llvm::Value* factor : first.factors) {
                part = builder.CreateMul(part, word(factor));
            }
            total = builder.CreateAdd(total, part);
        }
        return total;
    }

    Polynomials polynomials_;
    LoopAnalyses analyses_;
};

} // namespace

void narrow_offsets(llvm::Function& entry) {
    Narrower narrower(entry);
    for (const Access& access : accesses_in(entry)) {
        narrower.narrow(access);
    }
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(entry)) {
        if (const auto base = BoundedBase::of(call)) {
            replace(*call, base->pointer());
        }
    }
}

} // namespace accel::cc
