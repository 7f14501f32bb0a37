// Choosing how many neighbours each thread stands for.
#include "variants/neighbours.hpp"
#include "variants/polynomials.hpp"
#include "variants/ranges.hpp"

namespace accel::cc {
namespace {

constexpr u64 vector_bytes = 16;
constexpr u32 max_factor = 8;
/// Of the repeated instructions together.
constexpr std::size_t max_coarsened_instructions = 1600;

/// An access that differs between the neighbours.
struct Lane {
    Access access;
    llvm::Value* base;
    /// In bytes, modulo 2^32.
    Polynomial offset;
    /// From one neighbour's offset to the next one's, if that is the same for all.
    std::optional<Polynomial> stride;
};

std::vector<Lane> lanes_of(const Neighbours& neighbours) {
    Polynomials polynomials(neighbours.entry);
    std::vector<Lane> lanes;
    for (const Access& access : accesses_in(neighbours.entry)) {
        if (!neighbours.varies(access.pointer->get())) {
            continue;
        }
        const Address address = access.address();
        Lane lane{access, address.base, polynomials.in_32_bits(polynomials.offset_of(address), 0),
                  Polynomial{}};
        bool is_linear = !neighbours.varies(address.base);
        for (const Term& term : lane.offset.terms) {
            if (term.varying != neighbours.position) {
                is_linear &= !neighbours.varies(term.varying);
            } else if (term.factors.empty()) {
                lane.stride->constant += term.coefficient;
            } else {
                lane.stride->terms.push_back({term.coefficient, nullptr, term.factors});
            }
        }
        lane.stride = is_linear ? lane.stride : std::nullopt;
        lanes.push_back(lane);
    }
    return lanes;
}

bool fits(const Neighbours& neighbours, u32 factor) {
    const auto repeated = std::ranges::count_if(
        instructions_of(neighbours.entry), [&](auto* each) { return neighbours.varies(each); });
    return static_cast<std::size_t>(repeated) * factor <= max_coarsened_instructions;
}

/// The stride of an access whose neighbours' are next to it, and else 0.
std::int32_t short_stride(const Lane& lane) {
    if (!lane.stride || !lane.stride->terms.empty() || !BoundedBase::of(lane.base)) {
        return 0;
    }
    const auto stride = static_cast<std::int32_t>(lane.stride->constant);
    return llvm::is_contained({1, 2, 4, 8, -1, -2, -4, -8}, stride) ? stride : 0;
}

/// The terms of the first neighbour's offset that only the launch can show to be multiples of
/// `alignment`, or nothing if it cannot either.
std::optional<std::vector<Term>> terms_to_align(const Lane& lane, const Neighbours& neighbours,
                                                u64 alignment) {
    std::vector<Term> terms;
    for (const Term& term : lane.offset.terms) {
        if (term.varying != neighbours.position && term.coefficient % alignment != 0) {
            if (term.factors.empty()) {
                return {};
            }
            terms.push_back(term);
        }
    }
    return terms;
}

void require_multiple(Draft& draft, Ranges& ranges, const Term& term, u64 alignment,
                      llvm::Instruction& user) {
    Steps& steps = draft.steps;
    StepId product = steps.number(static_cast<std::int64_t>(term.coefficient % alignment));
    for (llvm::Value* factor : term.factors) {
        product = steps.make(Operation::multiply, 64, {product, ranges.at(factor, user)});
    }
    const StepId rest = steps.make(
        Operation::bit_and, 64, {product, steps.number(static_cast<std::int64_t>(alignment) - 1)});
    steps.require(steps.compare(rest, Relation::equal, steps.number(0)),
                  "an offset or a pitch is not a multiple of 16 bytes");
}

/// Along x, neighbours are next to each other in memory, and one access of 16 bytes serves them
/// all.
u32 coarsen_along_row(Draft& draft, Neighbours& neighbours) {
    const std::vector<Lane> lanes = lanes_of(neighbours);
    u64 widest = 0;
    for (const Lane& lane : lanes) {
        if (short_stride(lane) == 0) {
            return 1;
        }
        widest = std::max<u64>(widest, static_cast<u64>(std::abs(short_stride(lane))));
    }
    if (lanes.empty()) {
        return 1;
    }
    const auto factor = std::min(max_factor, static_cast<u32>(vector_bytes / widest));
    const auto alignment_of = [&](const Lane& lane) {
        return factor * static_cast<u64>(std::abs(short_stride(lane)));
    };
    if (!fits(neighbours, factor) || !std::ranges::all_of(lanes, [&](const Lane& lane) {
            return terms_to_align(lane, neighbours, alignment_of(lane)).has_value();
        })) {
        return 1;
    }

    llvm::DenseMap<llvm::Instruction*, const Lane*> by_instruction;
    Ranges ranges(*draft.entry, draft.steps);
    for (const Lane& lane : lanes) {
        require_alignment(draft, *BoundedBase::of(lane.base));
        const auto terms = terms_to_align(lane, neighbours, alignment_of(lane));
        for (const Term& term : *terms) {
            require_multiple(draft, ranges, term, alignment_of(lane), lane.access.instruction());
        }
        by_instruction[&lane.access.instruction()] = &lane;
    }
    neighbours.merge(
        factor, true, [&](llvm::Instruction& original, llvm::Instruction& copy, u32 i) {
            const Lane* const lane = by_instruction.lookup(&original);
            if (lane == nullptr) {
                return;
            }
            const llvm::Align known =
                llvm::commonAlignment(llvm::Align(alignment_of(*lane)),
                                      lane->offset.constant + i * lane->stride->constant);
            if (auto* load = dyn_cast<llvm::LoadInst>(&copy)) {
                load->setAlignment(std::max(known, load->getAlign()));
            } else if (auto* store = dyn_cast<llvm::StoreInst>(&copy)) {
                store->setAlignment(std::max(known, store->getAlign()));
            }
        });
    return factor;
}

/// Whether one load reads what another reads for the next neighbour.
bool shares_loads(const std::vector<Lane>& loads) {
    return std::ranges::any_of(loads, [&](const Lane& one) {
        return one.stride && std::ranges::any_of(loads, [&](const Lane& other) {
                   Polynomial difference = one.offset;
                   difference.add(*one.stride);
                   difference.add(other.offset, -1ULL);
                   return one.base == other.base && difference.is_zero();
               });
    });
}

/// Along y or z a wave's accesses stay as they are. It pays if neighbours read the same elements,
/// or if one thread has too little under way to hide the wait for memory.
u32 coarsen_across_rows(Draft& draft, Neighbours& neighbours) {
    constexpr u32 factor = 4;
    constexpr u64 enough_bytes = 32;
    std::vector<Lane> loads = lanes_of(neighbours);
    std::erase_if(loads, [](const Lane& lane) { return lane.access.writes; });
    u64 bytes = 0;
    for (const Lane& load : loads) {
        bytes += load.access.bytes;
    }
    if (loads.empty() || !fits(neighbours, factor) ||
        (bytes >= enough_bytes && !shares_loads(loads))) {
        return 1;
    }
    Steps& steps = draft.steps;
    const StepId extent = steps.make(Operation::multiply, 64,
                                     {steps.quantity(along(Quantity::block_size, neighbours.axis)),
                                      steps.quantity(along(Quantity::grid_size, neighbours.axis))});
    steps.require(steps.compare(extent, Relation::at_least, steps.number(2 * factor)),
                  "the launch is too thin along its last axis");
    neighbours.merge(factor, false, [](llvm::Instruction&, llvm::Instruction&, u32) {});
    return factor;
}

} // namespace

bool coarsen(Draft& draft) {
    // Along y, neighbours are nearer in memory than along z.
    for (const u32 axis : draft.is_flat ? std::vector{0U} : std::vector{1U, 2U}) {
        if (auto neighbours = Neighbours::find(*draft.entry, axis)) {
            draft.manifest.axis = axis;
            draft.manifest.factor = draft.is_flat ? coarsen_along_row(draft, *neighbours)
                                                  : coarsen_across_rows(draft, *neighbours);
            break;
        }
    }
    return draft.manifest.factor != 1;
}

} // namespace accel::cc
