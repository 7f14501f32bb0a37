#include "variants/variants.hpp"

#include "checks/references.hpp"
#include "passes/passes.hpp"
#include "variants/draft.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace accel::cc {
namespace {

/// These bound what the variants add to the time of a build.
constexpr unsigned max_lean_instructions = 8000;
constexpr unsigned max_wide_instructions = 2500;
/// An entry of this size is unlikely to need more than 64 registers.
constexpr unsigned max_small_instructions = 400;

llvm::Function* copy_entry(llvm::Function& from, StringRef symbol, StringRef tag) {
    llvm::ValueToValueMapTy copies;
    llvm::Function* const copy = llvm::CloneFunction(&from, copies);
    copy->setName(with_tag(symbol, tag));
    if (llvm::DISubprogram* description = copy->getSubprogram()) {
        description->replaceLinkageName(llvm::MDString::get(from.getContext(), copy->getName()));
    }
    return copy;
}

Draft make_lean(const Kernel& kernel, llvm::TargetMachine& machine, bool is_audited) {
    Draft lean{copy_entry(*kernel.entry, kernel.code.symbol, "lean"), is_audited, {"lean"}};
    simplify_positions(lean);
    run_pipeline(*lean.entry, machine,
                 "instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify,loop-mssa(licm)");
    prove_checks(lean);
    version_loops(lean);
    remove_settled_checks(lean);
    for (const Check& check : checks_in(*lean.entry)) {
        if (!check.call->hasMetadata(fallback_mark)) {
            lean.report.insert(check.describe(Fate::kept));
        }
    }
    return lean;
}

std::optional<Draft> make_wide(const Draft& lean, const Kernel& kernel, bool drops_checks) {
    if (lean.entry->getInstructionCount() > max_wide_instructions) {
        return {};
    }
    Draft wide = lean;
    wide.entry = copy_entry(*lean.entry, kernel.code.symbol, "wide");
    wide.manifest.name = "wide";
    const bool has_constants = assume_constant_inputs(wide);
    const bool is_aligned = assume_alignment(wide);
    // A kernel without checks is likely to have been tuned by hand.
    if (coarsen(wide) || (drops_checks && (has_constants || is_aligned))) {
        return wide;
    }
    wide.entry->eraseFromParent();
    return {};
}

void adopt(Kernel& kernel, Draft& draft) {
    const bool has_many_loads = mark_loops_to_unroll(*draft.entry);
    const bool joins_rows = draft.manifest.factor != 1 && draft.manifest.axis != 0;
    if (joins_rows ||
        (has_many_loads && draft.entry->getInstructionCount() <= max_small_instructions)) {
        draft.entry->addFnAttr(many_loads_attribute);
    }
    lower_positions(draft);
    draft.manifest.symbol = draft.entry->getName().str();
    draft.manifest.condition = draft.steps.condition();
    kernel.variants.push_back(draft.entry);
    kernel.code.variants.push_back(draft.manifest);
}

/// Returns the fates of the entry's own checks, or nothing if it is left as it is.
std::optional<std::set<CheckManifest>> add_variants_of(Kernel& kernel, llvm::TargetMachine& machine,
                                                       VariantMode mode) {
    if (mode == VariantMode::off || kernel.entry->getInstructionCount() > max_lean_instructions) {
        return {};
    }
    Draft lean = make_lean(kernel, machine, mode == VariantMode::audit);
    const bool drops_checks = std::ranges::any_of(
        lean.report, [](const CheckManifest& check) { return check.fate != Fate::kept; });
    // Short branches become selects, so that neighbours do not part at them.
    run_pipeline(*lean.entry, machine,
                 "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce");
    if (auto wide = make_wide(lean, kernel, drops_checks)) {
        adopt(kernel, *wide);
    }
    // Unrolling alone is a gain, unless the kernel prints or allocates, or bounds its blocks as
    // those tuned by hand do.
    const bool is_plain = kernel.code.uses == 0 && kernel.manifest.max_threads == 0;
    if (drops_checks || (is_plain && has_loop_to_unroll(*lean.entry))) {
        adopt(kernel, lean);
    } else {
        lean.entry->eraseFromParent();
    }
    return lean.report;
}

} // namespace

void add_variants(llvm::Module& module, std::vector<Kernel>& kernels, llvm::TargetMachine& machine,
                  VariantMode mode) {
    References references(module);
    for (Kernel& kernel : kernels) {
        const auto fates = add_variants_of(kernel, machine, mode);
        std::set<CheckManifest> report = fates.value_or(std::set<CheckManifest>());
        for (llvm::GlobalValue* symbol : references.reachable_from(*kernel.entry)) {
            auto* const function = dyn_cast<llvm::Function>(symbol);
            if (function != nullptr && (function != kernel.entry || !fates)) {
                for (const Check& check : checks_in(*function)) {
                    report.insert(check.describe(Fate::kept));
                }
            }
        }
        kernel.code.checks.assign(report.begin(), report.end());
    }
}

void finish_variants(const std::vector<Kernel>& kernels, llvm::TargetMachine& machine) {
    for (const Kernel& kernel : kernels) {
        for (llvm::Function* variant : kernel.variants) {
            narrow_offsets(*variant);
            run_pipeline(*variant, machine,
                         "instsimplify,early-cse<memssa>,loop-simplify,loop-mssa(licm),dce");
        }
    }
}

} // namespace accel::cc
