// An entry's accesses to memory, and the sums that give their addresses.
#pragma once

#include "support/llvm.hpp"

#include <optional>

namespace accel::cc {

/// `base + constant`, and each term's integer, extended with its sign, times its scale. In bytes.
struct Address {
    llvm::Value* base = nullptr;
    std::int64_t constant = 0;
    llvm::SmallVector<std::pair<llvm::Value*, std::int64_t>> terms;

    explicit Address(llvm::Value* pointer, const llvm::DataLayout& layout);
};

struct Access {
    llvm::Use* pointer;
    /// 0 if that is not constant.
    u64 bytes;
    bool writes;

    [[nodiscard]] llvm::Instruction& instruction() const {
        return *cast<llvm::Instruction>(pointer->getUser());
    }
    [[nodiscard]] Address address() const {
        return Address(pointer->get(), instruction().getDataLayout());
    }
    /// Whether it surely stays in the arguments, the thread's stack or shared memory.
    [[nodiscard]] bool avoids_buffers() const;
};

/// Those of loads, stores, atomics, copies and fills. A copy has two.
std::vector<Access> accesses_of(llvm::Instruction& instruction);
std::vector<Access> accesses_in(llvm::Function& function);

/// The instructions that a thread may run after one of the given writes.
class AfterWrites {
public:
    explicit AfterWrites(llvm::ArrayRef<llvm::Instruction*> writes);
    [[nodiscard]] bool has(const llvm::Instruction& instruction) const;

private:
    llvm::SetVector<const llvm::BasicBlock*> whole_blocks_;
    llvm::DenseMap<const llvm::BasicBlock*, const llvm::Instruction*> first_writes_;
};

/// A pointer among the arguments, from which each access is at most `max_units` units away. It is
/// a call, so that the optimiser cannot take any other access for one of those.
struct BoundedBase {
    static constexpr std::int64_t max_units = (std::int64_t{1} << 31) - (1 << 23);

    static std::optional<BoundedBase> of(llvm::Value* value);
    static BoundedBase create(llvm::IRBuilder<>& builder, llvm::Value* pointer,
                              unsigned unit_shift);

    [[nodiscard]] llvm::Value* pointer() const { return call->getArgOperand(0); }
    /// The logarithm of a unit's bytes.
    [[nodiscard]] unsigned unit_shift() const {
        return static_cast<unsigned>(constant_argument(*call, 1));
    }

    llvm::CallInst* call;
};

} // namespace accel::cc
