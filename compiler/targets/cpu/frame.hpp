// The function that runs a block: its memory, and what the markers mean in it.
#pragma once

#include "targets/cpu/plan.hpp"

namespace accel::cc {

/// A thread's place in its block, as integers of 32 bits.
struct ThreadPlace {
    std::array<llvm::Value*, 3> axes{};
    llvm::Value* rank = nullptr;
};

class Frame {
public:
    /// Starts the function. Its first block computes what holds for the whole block of threads.
    Frame(llvm::Function& entry, const Plan& plan, bool is_flat);

    llvm::BasicBlock* add_block(const char* name) const {
        return llvm::BasicBlock::Create(function->getContext(), name, function);
    }

    /// Where a value that is stored or uniform is kept across cuts.
    llvm::Value* load(llvm::IRBuilder<>& builder, llvm::Instruction& value, llvm::Value* rank);
    void store(llvm::IRBuilder<>& builder, llvm::Instruction& value, llvm::Value* copy,
               llvm::Value* rank);
    /// What stands for one of the entry's allocas in a thread.
    llvm::Value* array(llvm::IRBuilder<>& builder, llvm::AllocaInst& local, llvm::Value* rank);
    /// The address of a thread's element in the member of SplitThreads at that offset.
    llvm::Value* record(llvm::IRBuilder<>& builder, std::size_t offset, llvm::Type* type,
                        llvm::Value* rank);
    /// Calls the backend to complete the operations at which the threads wait.
    llvm::Value* release(llvm::IRBuilder<>& builder);

    llvm::Value* value_of(llvm::IRBuilder<>& builder, Quantity quantity, const ThreadPlace& thread);
    /// Makes a marker plain code. It may split the call's block.
    void lower(llvm::CallInst& call, const ThreadPlace& thread);

    /// The bytes of all that the function has on its stack.
    [[nodiscard]] u64 bytes() const { return bytes_; }

    llvm::Function* const function;
    /// Where the code goes that runs the block.
    llvm::BasicBlock* start = nullptr;
    /// The threads are `rows` rows of `width`, along x.
    llvm::Value* width = nullptr;
    llvm::Value* rows = nullptr;
    llvm::Value* height = nullptr;
    /// Where the loops start. It is the block's first thread, unless an earlier one has failed.
    llvm::Value* first_row = nullptr;
    std::array<llvm::Value*, 3> first_thread{};

private:
    llvm::Value* field(std::size_t offset, unsigned bits);
    llvm::AllocaInst* allocate(u64 bytes, llvm::Align alignment);
    llvm::Value* place_of(llvm::IRBuilder<>& builder, llvm::Instruction& value, llvm::Type* type,
                          llvm::Value* rank);
    llvm::CallInst* call_library(llvm::IRBuilder<>& builder, StringRef name, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Value*> arguments);
    void fail_unless(llvm::CallInst& check, llvm::Value* holds, Fault fault, llvm::Value* a,
                     llvm::Value* b, llvm::Value* rank);

    const Plan& plan_;
    /// It stays in the first block.
    llvm::IRBuilder<> first_;
    llvm::DenseMap<llvm::Instruction*, llvm::Value*> places_;
    llvm::DenseMap<std::size_t, llvm::Value*> fields_;
    llvm::Value* records_ = nullptr;
    llvm::Constant* calls_ = nullptr;
    u64 bytes_ = 0;
};

} // namespace accel::cc
