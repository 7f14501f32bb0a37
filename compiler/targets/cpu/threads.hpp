// What an entry for the CPU says about the threads of its block, until it is split.
#pragma once

#include "passes/markers.hpp"
#include "variants/calls.hpp"

#include <accel/detail/cpu_block.hpp>

namespace accel::cc {

inline bool is_call_of(const llvm::Value* value, StringRef name) {
    const auto* call = dyn_cast<llvm::CallInst>(value);
    return call != nullptr && call->getCalledOperand()->getName() == name;
}

/// A barrier or a wave operation: see accel/detail/target_cpu.hpp.
struct Wait {
    static std::optional<Wait> of(llvm::Value* value) {
        return is_call_of(value, markers::wait) ? std::optional(Wait{cast<llvm::CallInst>(value)})
                                                : std::nullopt;
    }

    [[nodiscard]] bool has_fixed_place() const {
        return isa<llvm::ConstantInt>(call->getArgOperand(0)) && isa<llvm::Constant>(file()) &&
               isa<llvm::ConstantInt>(line());
    }
    [[nodiscard]] Collective::Kind kind() const {
        return static_cast<Collective::Kind>(constant_argument(*call, 0));
    }
    [[nodiscard]] llvm::Value* file() const { return call->getArgOperand(1); }
    [[nodiscard]] llvm::Value* line() const { return call->getArgOperand(2); }
    [[nodiscard]] llvm::Value* lanes() const { return call->getArgOperand(3); }
    [[nodiscard]] llvm::Value* value() const { return call->getArgOperand(4); }
    [[nodiscard]] llvm::Value* from() const { return call->getArgOperand(5); }
    /// Whether some lanes of the wave may be left out.
    [[nodiscard]] bool has_lanes() const {
        const auto* mask = dyn_cast<llvm::ConstantInt>(lanes());
        return mask == nullptr || !mask->isMinusOne();
    }

    llvm::CallInst* call;
};

/// Whether the value is a position that differs between the threads of a row of the block.
inline bool is_position_in_row(const llvm::Value* value) {
    const auto quantity = quantity_of(value);
    return quantity == Quantity::thread_index || quantity == Quantity::global_index ||
           quantity == Quantity::index || quantity == Quantity::thread_rank;
}

/// Whether it is one that differs between the threads of the block.
inline bool is_position_in_block(const llvm::Value* value) {
    const auto quantity = quantity_of(value);
    return quantity && (is_position_in_row(value) || axis_of(*quantity, Quantity::thread_index) ||
                        axis_of(*quantity, Quantity::global_index));
}

/// The metadata on the alloca of an array in shared memory. Each other is a thread's own.
inline constexpr StringRef shared_mark = "accel.shared";

inline bool is_private_array(const llvm::Value* value) {
    const auto* local = dyn_cast<llvm::AllocaInst>(value);
    return local != nullptr && !local->hasMetadata(shared_mark);
}

/// Makes each shared array such an alloca, and gives each atomic operation that surely is on shared
/// memory the scope of a single thread. Returns the most bytes that the general form takes for the
/// arrays. No pass of LLVM's may follow before the split, as it would take them for a thread's own.
u64 adopt_shared_memory(llvm::Function& entry);

} // namespace accel::cc
