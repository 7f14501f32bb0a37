#include "targets/cpu/frame.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace accel::cc {
namespace {

/// Each array of the threads is this much longer, so that they do not all meet in one set of the
/// cache.
constexpr u64 cache_line = 64;

llvm::Function* declare_block_function(llvm::Function& entry) {
    llvm::IRBuilder<> types(entry.getContext());
    llvm::Type* const pointer = types.getPtrTy();
    llvm::Function* const function = llvm::Function::Create(
        llvm::FunctionType::get(types.getVoidTy(), {pointer, pointer, types.getInt64Ty(), pointer},
                                false),
        llvm::GlobalValue::ExternalLinkage, "", entry.getParent());
    llvm::AttrBuilder arguments(entry.getContext());
    arguments.addAttribute(llvm::Attribute::NoAlias)
        .addAttribute(llvm::Attribute::ReadOnly)
        .addAlignmentAttr(entry.getParamAlign(0))
        .addDereferenceableAttr(entry.getDataLayout().getTypeAllocSize(entry.getParamByValType(0)));
    function->addParamAttrs(1, arguments);
    function->setDoesNotThrow();
    function->setUWTableKind(llvm::UWTableKind::Default);
    return function;
}

/// LLVM makes no vectors of single bits in memory.
llvm::Type* stored_type(const llvm::Value& value) {
    return value.getType()->isIntegerTy(1) ? llvm::Type::getInt8Ty(value.getContext())
                                           : value.getType();
}

} // namespace

Frame::Frame(llvm::Function& entry, const Plan& plan, bool is_flat)
    : function(declare_block_function(entry)), plan_(plan),
      first_(llvm::BasicBlock::Create(entry.getContext(), "", function)) {
    start = add_block("start");
    llvm::BasicBlock* const nothing = add_block("nothing");
    llvm::IRBuilder<>(nothing).CreateRetVoid();
    llvm::Value* const first = field(offsetof(CpuBlock, first), 64);
    // After a thread has failed, the backend asks for the rest of its block. What they had to keep
    // across a cut is lost by then.
    const bool can_resume = plan.cuts.size() == 1;
    llvm::Value* const skipped = first_.CreateSub(function->getArg(2), first);
    first_.SetInsertPoint(first_.CreateCondBr(
        can_resume ? first_.getTrue() : first_.CreateIsNull(skipped), start, nothing));

    const auto size = [&](u32 axis) { return field(offsetof(CpuBlock, size) + 4 * axis, 32); };
    llvm::Value* const end = first_.CreateLoad(first_.getInt64Ty(), function->getArg(3));
    llvm::Value* const count =
        first_.CreateTrunc(first_.CreateSub(end, first), first_.getInt32Ty());
    // The bound tells LLVM that no position overflows.
    width = first_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, is_flat ? count : size(0),
                                         first_.getInt32(cpu_block_threads));
    height = is_flat ? first_.getInt32(1) : size(1);
    rows = is_flat ? height : first_.CreateMul(height, size(2));

    llvm::Value* const zero = first_.getInt32(0);
    llvm::Value* const rank =
        can_resume
            ? first_.CreateAnd(first_.CreateTrunc(skipped, zero->getType()), cpu_block_threads - 1)
            : zero;
    const bool has_rows = can_resume && !is_flat;
    first_row = has_rows ? first_.CreateUDiv(rank, width) : zero;
    first_thread = {has_rows ? first_.CreateURem(rank, width) : rank,
                    has_rows ? first_.CreateURem(first_row, height) : zero,
                    has_rows ? first_.CreateUDiv(first_row, height) : zero};
}

llvm::Value* Frame::field(std::size_t offset, unsigned bits) {
    llvm::Value*& value = fields_[offset];
    if (value == nullptr) {
        value = first_.CreateLoad(
            bits != 0 ? static_cast<llvm::Type*>(first_.getIntNTy(bits)) : first_.getPtrTy(),
            first_.CreateConstInBoundsGEP1_64(first_.getInt8Ty(), function->getArg(0), offset));
    }
    return value;
}

llvm::AllocaInst* Frame::allocate(u64 bytes, llvm::Align alignment) {
    llvm::AllocaInst* const memory =
        first_.CreateAlloca(llvm::ArrayType::get(first_.getInt8Ty(), bytes));
    memory->setAlignment(std::max(alignment, llvm::Align(cache_line)));
    bytes_ += bytes + memory->getAlign().value();
    return memory;
}

llvm::Value* Frame::place_of(llvm::IRBuilder<>& builder, llvm::Instruction& value, llvm::Type* type,
                             llvm::Value* rank) {
    const llvm::DataLayout& layout = value.getDataLayout();
    llvm::Value*& place = places_[&value];
    if (plan_.crossings.lookup(&value) == Crossing::uniform) {
        return place = place != nullptr ? place : first_.CreateAlloca(type);
    }
    if (place == nullptr) {
        place = allocate(layout.getTypeAllocSize(type) * cpu_block_threads + cache_line,
                         layout.getABITypeAlign(type));
    }
    return builder.CreateInBoundsGEP(type, place, builder.CreateZExt(rank, builder.getInt64Ty()));
}

llvm::Value* Frame::load(llvm::IRBuilder<>& builder, llvm::Instruction& value, llvm::Value* rank) {
    llvm::Type* const type = stored_type(value);
    return builder.CreateTrunc(builder.CreateLoad(type, place_of(builder, value, type, rank)),
                               value.getType());
}

void Frame::store(llvm::IRBuilder<>& builder, llvm::Instruction& value, llvm::Value* copy,
                  llvm::Value* rank) {
    llvm::Type* const type = stored_type(value);
    llvm::Value* const stored = builder.CreateZExt(copy, type);
    builder.CreateStore(stored, place_of(builder, value, type, rank));
}

llvm::Value* Frame::array(llvm::IRBuilder<>& builder, llvm::AllocaInst& local, llvm::Value* rank) {
    const u64 each = llvm::alignTo(local.getAllocationSize(local.getDataLayout())->getFixedValue(),
                                   local.getAlign());
    // Without a cut, each thread ends before the next starts.
    const bool is_one = !is_private_array(&local) || plan_.cuts.size() == 1;
    llvm::Value*& place = places_[&local];
    if (place == nullptr) {
        place = allocate(is_one ? each : each * cpu_block_threads, local.getAlign());
    }
    return is_one
               ? place
               : builder.CreateInBoundsGEP(llvm::ArrayType::get(builder.getInt8Ty(), each), place,
                                           builder.CreateZExt(rank, builder.getInt64Ty()));
}

llvm::Value* Frame::record(llvm::IRBuilder<>& builder, std::size_t offset, llvm::Type* type,
                           llvm::Value* rank) {
    if (records_ == nullptr) {
        records_ = allocate(sizeof(SplitThreads), llvm::Align(alignof(SplitThreads)));
    }
    llvm::Value* const member =
        builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), records_, offset);
    return builder.CreateInBoundsGEP(type, member, builder.CreateZExt(rank, builder.getInt64Ty()));
}

/// device-lib/src/cpu/variants.cpp defines these functions. Each takes the block first.
llvm::CallInst* Frame::call_library(llvm::IRBuilder<>& builder, StringRef name, llvm::Type* result,
                                    llvm::ArrayRef<llvm::Value*> arguments) {
    std::vector<llvm::Value*> all{function->getArg(0)};
    llvm::append_range(all, arguments);
    std::vector<llvm::Type*> types;
    types.reserve(all.size());
    for (llvm::Value* argument : all) {
        types.push_back(argument->getType());
    }
    llvm::CallInst* const call =
        builder.CreateCall(function->getParent()->getOrInsertFunction(
                               name, llvm::FunctionType::get(result, types, false)),
                           all);
    call->setDoesNotThrow();
    return call;
}

llvm::Value* Frame::release(llvm::IRBuilder<>& builder) {
    if (calls_ == nullptr) {
        static_assert(offsetof(SplitCall, has_lanes) == 16 && sizeof(SplitCall) == 24);
        llvm::Type* const word = builder.getInt32Ty();
        auto* const type = llvm::StructType::get(builder.getPtrTy(), word, word, word);
        std::vector<llvm::Constant*> calls;
        for (const Cut& cut : plan_.cuts) {
            calls.push_back(llvm::Constant::getNullValue(type));
            if (const auto& wait = cut.wait) {
                calls.back() = llvm::ConstantStruct::get(
                    type, {cast<llvm::Constant>(wait->file()), cast<llvm::Constant>(wait->line()),
                           builder.getInt32(static_cast<u32>(wait->kind())),
                           builder.getInt32(wait->has_lanes() ? 1 : 0)});
            }
        }
        auto* const table = llvm::ArrayType::get(type, calls.size());
        calls_ = new llvm::GlobalVariable(*function->getParent(), table, true,
                                          llvm::GlobalValue::PrivateLinkage,
                                          llvm::ConstantArray::get(table, calls), "calls");
    }
    llvm::Value* const threads = record(builder, 0, builder.getInt8Ty(), builder.getInt32(0));
    return call_library(builder, "accel_release_threads", builder.getInt64Ty(), {threads, calls_});
}

llvm::Value* Frame::value_of(llvm::IRBuilder<>& builder, Quantity quantity,
                             const ThreadPlace& thread) {
    const auto wide = [&](Quantity other) {
        return builder.CreateZExt(value_of(builder, other, thread), builder.getInt64Ty());
    };
    for (const auto& [x, offset] : {std::pair(Quantity::block_size, offsetof(CpuBlock, size)),
                                    {Quantity::grid_size, offsetof(CpuBlock, grid)},
                                    {Quantity::block_index, offsetof(CpuBlock, position)}}) {
        if (const auto axis = axis_of(quantity, x)) {
            return field(offset + 4 * *axis, 32);
        }
    }
    if (const auto axis = axis_of(quantity, Quantity::thread_index)) {
        return thread.axes.at(*axis);
    }
    if (const auto axis = axis_of(quantity, Quantity::global_index)) {
        // The variant's condition keeps this under 2^31.
        const auto of = [&](Quantity x) { return value_of(builder, along(x, *axis), thread); };
        llvm::Value* const block = of(Quantity::block_index);
        llvm::Value* const first =
            builder.CreateMul(block, of(Quantity::block_size), "", true, true);
        return builder.CreateAdd(first, of(Quantity::thread_index), "", true, true);
    }
    switch (quantity) {
    case Quantity::threads:
        return field(offsetof(CpuBlock, header.threads), 64);
    case Quantity::shared_bytes:
        return field(offsetof(CpuBlock, header.shared_bytes), 32);
    case Quantity::index:
        return builder.CreateAdd(field(offsetof(CpuBlock, first), 64), wide(Quantity::thread_rank),
                                 "", true, true);
    case Quantity::thread_rank:
        return thread.rank;
    case Quantity::block_rank: {
        llvm::Value* rank = wide(along(Quantity::block_index, 2));
        for (const u32 axis : {1U, 0U}) {
            rank = builder.CreateMul(rank, wide(along(Quantity::grid_size, axis)));
            rank = builder.CreateAdd(rank, wide(along(Quantity::block_index, axis)));
        }
        return rank;
    }
    default:
        // The loops run only the threads that are launched.
        return builder.getInt32(1);
    }
}

void Frame::fail_unless(llvm::CallInst& check, llvm::Value* holds, Fault fault, llvm::Value* a,
                        llvm::Value* b, llvm::Value* rank) {
    llvm::IRBuilder<> builder(&check);
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
        builder.CreateNot(holds), check.getIterator(), true,
        llvm::MDBuilder(check.getContext()).createUnlikelyBranchWeights()));
    const unsigned place = check.arg_size() - 2;
    llvm::CallInst* const call =
        call_library(builder, "accel_fail_thread", builder.getVoidTy(),
                     {rank, builder.getInt32(static_cast<u32>(fault)), check.getArgOperand(place),
                      check.getArgOperand(place + 1), a, b});
    call->setDoesNotReturn();
    call->addFnAttr(llvm::Attribute::Cold);
}

void Frame::lower(llvm::CallInst& call, const ThreadPlace& thread) {
    llvm::IRBuilder<> builder(&call);
    if (const auto quantity = quantity_of(&call)) {
        replace(call,
                builder.CreateZExtOrTrunc(value_of(builder, *quantity, thread), call.getType()));
    } else if (is_call_of(&call, markers::has_wide_waves)) {
        replace(call, builder.CreateICmpEQ(field(offsetof(CpuBlock, wave_size), 32),
                                           builder.getInt32(64)));
    } else if (is_call_of(&call, markers::block_memory)) {
        replace(call, field(offsetof(CpuBlock, dynamic_shared), 0));
    } else if (is_audit(&call)) {
        fail_unless(call, call.getArgOperand(0), Fault::unsound_variant, call.getArgOperand(1),
                    call.getArgOperand(2), thread.rank);
        call.eraseFromParent();
    } else if (const auto check = Check::of(&call); check && check->count() == nullptr) {
        fail_unless(call, builder.CreateICmpULT(check->index(), check->size()),
                    Fault::index_out_of_range, check->index(), check->size(), thread.rank);
        replace(call, check->index());
    } else if (check) {
        llvm::Value* const starts = builder.CreateICmpULE(check->index(), check->size());
        llvm::Value* const ends =
            builder.CreateICmpULE(check->count(), builder.CreateSub(check->size(), check->index()));
        llvm::Value* const end = builder.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat,
                                                               check->index(), check->count());
        fail_unless(call, builder.CreateAnd(starts, ends), Fault::part_out_of_range, end,
                    check->size(), thread.rank);
        replace(call, check->index());
    } else if (call.doesNotReturn()) {
        call_library(builder, "accel_become_thread", builder.getVoidTy(), {thread.rank});
    }
}

} // namespace accel::cc
