// Moving checks from the kernel to its launch.
#include "variants/draft.hpp"
#include "variants/polynomials.hpp"
#include "variants/ranges.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace accel::cc {
namespace {

/// The sizes of the imagined launches: see Steps::in_trial.
constexpr u32 small_trial = 64;
constexpr u32 large_trial = 4096;

/// A requirement that real launches fail loses them the whole variant, and a check that stays costs
/// little. So only what is within these bounds in an imagined launch is required.
bool is_moderate(Steps& steps, StepId range, Interval bounds) {
    return std::ranges::any_of(std::array{small_trial, large_trial}, [&](u32 size) {
        const Interval value = steps.in_trial(range, size);
        return value.empty() || (bounds.has(value.lo) && bounds.has(value.hi));
    });
}

class Prover {
public:
    Prover(Ranges& ranges, Steps& steps) : ranges_(ranges), steps_(steps) {}

    /// Returns whether the condition now requires the check.
    bool prove(const Check& check) {
        llvm::CallInst& call = *check.call;
        Bounds bounds{ranges_.at(check.index(), call), steps_.number(0),
                      ranges_.at(check.size(), call), 0};
        auto& [index, count, size, holds] = bounds;
        holds = steps_.compare(index, Relation::below, size);
        if (check.count() != nullptr) {
            count = ranges_.at(check.count(), call);
            const StepId rest = steps_.make(Operation::subtract, 64, {size, index});
            holds = steps_.join(steps_.compare(index, Relation::not_above, size),
                                steps_.compare(count, Relation::not_above, rest));
        }
        if (!is_promising(check, bounds)) {
            return false;
        }
        const CheckManifest place = check.describe(Fate::removed);
        steps_.require(steps_.given(ranges_.is_reached(call), holds),
                       text("the check at {0}:{1} may fail", place.file, place.line));
        ranges_.assume_proved(&call);
        indices_.insert(index);
        return true;
    }

private:
    struct Bounds {
        StepId index;
        StepId count;
        StepId size;
        StepId holds;
    };

    bool is_promising(const Check& check, const Bounds& bounds) {
        const auto* fixed = dyn_cast<llvm::ConstantInt>(check.size());
        const bool has_data = Sources::depends_on_data(check.index()) ||
                              Sources::depends_on_data(check.size()) ||
                              (check.count() != nullptr && Sources::depends_on_data(check.count()));
        // What the intervals do not show may be what keeps this index in range. So it has to fit in
        // a span of one element for each thread, or in an array of one for each in the block.
        if (has_data ||
            (ranges_.has_unclear_guard(*check.call) && !indices_.contains(bounds.index))) {
            const Interval outcome =
                fixed != nullptr
                    ? steps_.in_trial(bounds.holds, large_trial,
                                      std::max(1U, static_cast<u32>(fixed->getLimitedValue(1024))))
                    : steps_.in_trial(bounds.holds, small_trial);
            return outcome == intervals::yes;
        }
        constexpr Interval usual{0, 1 << 30};
        return fixed != nullptr
                   ? is_moderate(steps_, bounds.holds, intervals::yes)
                   : is_moderate(steps_, bounds.index, usual) &&
                         is_moderate(steps_, steps_.join(bounds.count, bounds.size), usual);
    }

    Ranges& ranges_;
    Steps& steps_;
    /// Those of the checks that are required.
    llvm::DenseSet<StepId> indices_;
};

/// The accesses through one pointer among the arguments.
struct Reach {
    std::vector<Access> accesses;
    /// Of the first bytes, and of the last.
    std::vector<StepId> offsets;
    unsigned unit_shift = 16;
    bool is_written = false;
};

std::optional<StepId> offset_range(const Access& access, const Address& address, Ranges& ranges,
                                   Steps& steps) {
    StepId sum = steps.number(0);
    for (const auto& [index, scale] : address.terms) {
        if (index->getType()->getIntegerBitWidth() > 64) {
            return {};
        }
        const StepId part = steps.make(
            Operation::multiply, 64, {ranges.at(index, access.instruction()), steps.number(scale)});
        sum = steps.make(Operation::add, 64, {sum, part});
    }
    constexpr std::int64_t most = 1 << 30;
    if (access.bytes == 0 || access.bytes > most || !is_moderate(steps, sum, {-most, most})) {
        return {};
    }
    const StepId bytes =
        steps.make(Operation::add, 64,
                   {steps.number(address.constant),
                    steps.constant({0, static_cast<std::int64_t>(access.bytes) - 1})});
    return steps.given(ranges.is_reached(access.instruction()),
                       steps.make(Operation::add, 64, {sum, bytes}));
}

/// Computes the same address from a BoundedBase.
llvm::Value* rebased(llvm::IRBuilder<>& builder, llvm::Value* pointer, unsigned unit_shift) {
    if (argument_offset(pointer)) {
        return BoundedBase::create(builder, pointer, unit_shift).call;
    }
    llvm::Instruction* const copy = cast<llvm::Instruction>(pointer)->clone();
    copy->setOperand(0, rebased(builder, copy->getOperand(0), unit_shift));
    return builder.Insert(copy);
}

std::map<u64, Reach> find_reaches(Draft& draft, Ranges& ranges) {
    Polynomials polynomials(*draft.entry);
    std::map<u64, Reach> reaches;
    draft.knows_all_writes = true;
    for (const Access& access : accesses_in(*draft.entry)) {
        const Address address = access.address();
        const auto pointer = argument_offset(address.base);
        const auto offsets =
            pointer ? offset_range(access, address, ranges, draft.steps) : std::nullopt;
        if (!offsets) {
            draft.knows_all_writes &= !access.writes || access.avoids_buffers();
            continue;
        }
        Reach& reach = reaches[*pointer];
        reach.accesses.push_back(access);
        reach.offsets.push_back(*offsets);
        reach.unit_shift = std::min(reach.unit_shift, polynomials.offset_of(address).unit_shift());
        reach.is_written |= access.writes;
    }
    return reaches;
}

} // namespace

void prove_checks(Draft& draft) {
    Steps& steps = draft.steps;
    Ranges ranges(*draft.entry, steps);
    Prover prover(ranges, steps);
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(draft.entry)) {
        for (llvm::Instruction& instruction : *block) {
            if (const auto check = Check::of(&instruction); check && prover.prove(*check)) {
                draft.settled[check->call] = Fate::removed;
            }
        }
    }
    for (const auto& [pointer, reach] : find_reaches(draft, ranges)) {
        StepId offsets = steps.constant({});
        for (const StepId each : reach.offsets) {
            offsets = steps.join(offsets, each);
        }
        const std::int64_t most = BoundedBase::max_units << reach.unit_shift;
        steps.require(steps.is_within(offsets, steps.constant({-most, most})),
                      "an offset may not fit in 32 bits");
        draft.footprints[pointer] = {
            steps.make(Operation::add, 64, {steps.argument(pointer, 64), offsets}),
            reach.is_written};
        for (const Access& access : reach.accesses) {
            llvm::IRBuilder<> builder(&access.instruction());
            access.pointer->set(rebased(builder, access.pointer->get(), reach.unit_shift));
        }
    }
}

void remove_settled_checks(Draft& draft) {
    for (const auto& [call, fate] : draft.settled) {
        draft.report.insert(Check{call}.describe(fate));
        Check{call}.remove(draft.is_audited);
    }
    draft.settled.clear();
}

} // namespace accel::cc
