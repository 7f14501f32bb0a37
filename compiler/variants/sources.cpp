#include "variants/sources.hpp"

#include "variants/calls.hpp"

namespace accel::cc {
namespace {

/// The operands that give an instruction its value, or nothing if it has one of its own.
std::optional<llvm::SmallVector<llvm::Value*>> inputs_of(llvm::Value* value) {
    if (const auto check = Check::of(value)) {
        return {{check->index()}};
    }
    if (const auto* call = dyn_cast<llvm::IntrinsicInst>(value);
        call != nullptr && call->doesNotAccessMemory() &&
        !call->getCalledFunction()->isTargetIntrinsic()) {
        return llvm::SmallVector<llvm::Value*>(call->args());
    }
    if (isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst, llvm::PHINode,
            llvm::FreezeInst, llvm::ExtractValueInst>(value)) {
        return llvm::SmallVector<llvm::Value*>(cast<llvm::User>(value)->operand_values());
    }
    return {};
}

} // namespace

bool Sources::is_launch_wide(llvm::Value* value) {
    if (isa<llvm::ConstantInt>(value) || argument_offset(value)) {
        return true;
    }
    if (const auto quantity = quantity_of(value)) {
        return static_cast<u32>(*quantity) < launch_wide_quantities;
    }
    // A value of a loop meets itself, and finds this answer.
    if (const auto [known, is_new] = launch_wide_.try_emplace(value, false); !is_new) {
        return known->second;
    }
    const auto inputs = inputs_of(value);
    const bool is_wide =
        inputs && std::ranges::all_of(*inputs, [&](llvm::Value* x) { return is_launch_wide(x); });
    return launch_wide_[value] = is_wide;
}

bool Sources::depends_on_data(llvm::Value* value) {
    llvm::SetVector<llvm::Value*> seen;
    seen.insert(value);
    for (std::size_t next = 0; next < seen.size(); ++next) {
        llvm::Value* const each = seen[next];
        if (auto* select = dyn_cast<llvm::SelectInst>(each)) {
            seen.insert(select->getTrueValue());
            seen.insert(select->getFalseValue());
        } else if (const auto inputs = inputs_of(each)) {
            seen.insert(inputs->begin(), inputs->end());
        } else if (!isa<llvm::Constant>(each) && !argument_offset(each) && !quantity_of(each)) {
            return true;
        }
    }
    return false;
}

llvm::DenseSet<llvm::Value*> dependents_of(llvm::ArrayRef<llvm::Value*> roots) {
    llvm::SetVector<llvm::Value*> found(roots.begin(), roots.end());
    for (std::size_t next = 0; next < found.size(); ++next) {
        llvm::Value* const each = found[next];
        found.insert(each->user_begin(), each->user_end());
    }
    return {found.begin(), found.end()};
}

} // namespace accel::cc
