// A variant while it is being made, and the passes that make it, in their order. Each is in the
// file of its subject, and tests/compiler/ir/ shows what it does.
#pragma once

#include "variants/accesses.hpp"
#include "variants/calls.hpp"
#include "variants/steps.hpp"

#include <llvm/ADT/MapVector.h>

#include <set>

namespace accel::cc {

/// What an entry touches through one pointer among its arguments.
struct Footprint {
    /// The addresses of all the bytes.
    StepId bytes = 0;
    bool is_written = false;
};

struct Draft {
    llvm::Function* entry;
    /// Each check that is dropped is still made, to find a fault in these passes.
    bool is_audited = false;
    /// Its symbol and its condition are filled in last.
    VariantManifest manifest{};
    Steps steps{};
    /// The kernel never asks for its position along y or z.
    bool is_flat = false;
    /// The checks that are to be removed, with the reason why they hold.
    llvm::MapVector<llvm::CallInst*, Fate> settled{};
    std::set<CheckManifest> report{};
    /// By the offset of the pointer in the arguments.
    std::map<u64, Footprint> footprints{};
    /// Every write to a buffer is in one of those.
    bool knows_all_writes = false;
};

// The lean form.

/// Requires that the launch is one-dimensional, or else of whole blocks, and that positions fit in
/// 31 bits. Each Quantity is then read once, at the start.
void simplify_positions(Draft& draft);

/// Requires each check that intervals can be expected to prove. Then it finds the footprints,
/// requires that their offsets fit in 32 bits, and gives their accesses a BoundedBase.
void prove_checks(Draft& draft);

/// Gives each inner loop that has other checks a copy without them. The first loop runs if a test
/// before that copy fails, or one after it, and reports the failure.
void version_loops(Draft& draft);
/// The metadata on the checks of such a first loop.
inline constexpr StringRef fallback_mark = "accel.fallback";

void remove_settled_checks(Draft& draft);

// The wide form, which starts as a copy of the lean one. Each returns whether it has gained.

/// Requires that what the entry only reads is apart from what it writes, and marks that constant.
bool assume_constant_inputs(Draft& draft);

/// Requires that the buffers are aligned to 16 bytes, if that allows wider accesses.
bool assume_alignment(Draft& draft);
void require_alignment(Draft& draft, const BoundedBase& base);

/// Lets each thread do the work of several neighbours, with their instructions side by side.
bool coarsen(Draft& draft);

// Both forms.

/// Asks the optimiser to unroll short inner loops that read memory, so that several reads are under
/// way at once. Returns whether one of them needs many registers for that: it reads at an address
/// that it has read, or is unrolled further than the rest.
bool mark_loops_to_unroll(llvm::Function& entry);
bool has_loop_to_unroll(llvm::Function& entry);

/// Makes plain code of the global positions, which cannot overflow.
void lower_positions(Draft& draft);

/// After the optimiser: computes each offset from a BoundedBase in 32 bits, and removes the calls.
void narrow_offsets(llvm::Function& entry);

} // namespace accel::cc
