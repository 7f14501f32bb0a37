// The calls that stand for a kernel's position and its checks: see accel/detail/markers.hpp.
#pragma once

#include "support/llvm.hpp"

#include <optional>

namespace accel::cc {

/// Declares what the calls will be lowered to, so that linking the device library brings that in.
void ask_for_lowered_calls(llvm::Module& module);
/// Such a function has to stay visible until then.
bool is_lowered_call(const llvm::GlobalValue& symbol);
/// Tells the optimiser what it may do with the calls.
void describe_calls(llvm::Module& module);
/// Makes each call plain code.
void lower_calls(llvm::Module& module);

/// Joins `block_index * block_size + thread_index` into one Quantity, and drops the checks that
/// are repeated or of constants. It has to run before LLVM reorders sums. Returns whether it
/// changed anything.
bool simplify_calls(llvm::Function& function);

std::optional<Quantity> quantity_of(const llvm::Value* value);
/// Which axis of `x` the quantity is, if any.
std::optional<u32> axis_of(Quantity quantity, Quantity x);
/// `bits` is 32 or 64.
llvm::Value* read_quantity(llvm::IRBuilder<>& builder, Quantity quantity, unsigned bits = 32);
std::vector<llvm::CallInst*> quantities_in(llvm::Function& function);

/// A bounds check. It holds if `index < size`, or with a count, if `index + count <= size`.
class Check {
public:
    static std::optional<Check> of(llvm::Value* value);

    [[nodiscard]] llvm::Value* index() const { return call->getArgOperand(0); }
    /// Null for the check of one element.
    [[nodiscard]] llvm::Value* count() const {
        return call->arg_size() == 5 ? call->getArgOperand(1) : nullptr;
    }
    [[nodiscard]] llvm::Value* size() const { return call->getArgOperand(call->arg_size() - 3); }
    [[nodiscard]] CheckManifest describe(Fate fate) const;
    /// For a check that is known to hold. An audit makes it still, and blames accel if it fails.
    void remove(bool audits) const;

    llvm::CallInst* call;
};

std::vector<Check> checks_in(llvm::Function& function);
bool is_audit(const llvm::Value* value);

/// The 32 bits at that offset in the LaunchHeader of the builder's entry.
llvm::LoadInst* read_header(llvm::IRBuilder<>& builder, u64 offset);

/// Where an entry's arguments hold this value, if it is one of them or a part of one.
std::optional<u64> argument_offset(const llvm::Value* value);

} // namespace accel::cc
