// What a variant may assume of the launch's shape.
#include "variants/draft.hpp"

#include <llvm/IR/MDBuilder.h>

namespace accel::cc {
namespace {

/// It leaves room for the threads that a coarsened launch adds at its end.
constexpr std::int64_t max_extent = (std::int64_t{1} << 31) - (1 << 14);

bool is_position_across(Quantity quantity) {
    return std::ranges::any_of(
        std::array{Quantity::thread_index, Quantity::block_index, Quantity::global_index},
        [&](Quantity x) { return axis_of(quantity, x).value_or(0) != 0; });
}

void require_shape(Draft& draft) {
    Steps& steps = draft.steps;
    StepId all = steps.number(1);
    for (u32 axis = 0; axis < 3; ++axis) {
        const StepId extent = steps.make(Operation::multiply, 64,
                                         {steps.quantity(along(Quantity::block_size, axis)),
                                          steps.quantity(along(Quantity::grid_size, axis))});
        all = steps.make(Operation::multiply, 64, {all, extent});
        if (draft.is_flat && axis != 0) {
            steps.require(steps.compare(extent, Relation::equal, steps.number(1)),
                          "the launch has more than one dimension");
        } else {
            steps.require(steps.compare(extent, Relation::not_above, steps.number(max_extent)),
                          "the launch has about 2^31 threads along an axis, or more");
        }
    }
    if (!draft.is_flat) {
        steps.require(steps.compare(all, Relation::equal, steps.quantity(Quantity::threads)),
                      "the last block is not full");
    }
}

/// Gives each Quantity one value, in the simplest terms that the shape allows.
class Positions {
public:
    explicit Positions(const Draft& draft)
        : is_flat_(draft.is_flat),
          builder_(&*draft.entry->getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {}

    llvm::Value* get(Quantity quantity, llvm::Type* type) {
        llvm::Value*& value = values_[{quantity, type}];
        if (value == nullptr) {
            const bool is_narrow =
                is_flat_ || (quantity != Quantity::index && quantity != Quantity::threads &&
                             quantity != Quantity::block_rank);
            value = is_narrow && type->isIntegerTy(64)
                        ? builder_.CreateZExt(get(quantity), type, "", /*IsNonNeg=*/true)
                        : compute(quantity, type->getIntegerBitWidth());
        }
        return value;
    }

private:
    llvm::Value* get(Quantity quantity) { return get(quantity, builder_.getInt32Ty()); }

    llvm::Value* compute(Quantity quantity, unsigned bits) {
        if (!is_flat_) {
            return quantity == Quantity::is_launched ? builder_.getInt32(1)
                                                     : read_quantity(builder_, quantity, bits);
        }
        switch (quantity) {
        case Quantity::index:
            return get(Quantity::global_index);
        case Quantity::thread_rank:
            return get(Quantity::thread_index);
        case Quantity::block_rank:
            return get(Quantity::block_index);
        case Quantity::is_launched: {
            llvm::Value* const index = get(Quantity::index);
            return builder_.CreateZExt(builder_.CreateICmpULT(index, get(Quantity::threads)),
                                       builder_.getInt32Ty());
        }
        default:
            const bool is_one = axis_of(quantity, Quantity::block_size).value_or(0) != 0 ||
                                axis_of(quantity, Quantity::grid_size).value_or(0) != 0;
            return is_one ? builder_.getInt32(1) : read_quantity(builder_, quantity);
        }
    }

    bool is_flat_;
    llvm::IRBuilder<> builder_;
    std::map<std::pair<Quantity, llvm::Type*>, llvm::Value*> values_;
};

} // namespace

void simplify_positions(Draft& draft) {
    const std::vector<llvm::CallInst*> calls = quantities_in(*draft.entry);
    draft.is_flat = std::ranges::none_of(
        calls, [](llvm::CallInst* call) { return is_position_across(*quantity_of(call)); });
    require_shape(draft);
    Positions positions(draft);
    for (llvm::CallInst* call : calls) {
        call->replaceAllUsesWith(positions.get(*quantity_of(call), call->getType()));
    }
    for (llvm::CallInst* call : calls) {
        call->eraseFromParent();
    }
}

void lower_positions(Draft& draft) {
    for (llvm::CallInst* call : quantities_in(*draft.entry)) {
        llvm::IRBuilder<> builder(call);
        if (draft.is_flat && quantity_of(call) == Quantity::threads) {
            // LLVM can count the turns of a grid-stride loop only if its step is not 0.
            llvm::LoadInst* const threads = read_header(builder, offsetof(LaunchHeader, threads));
            threads->setMetadata(
                llvm::LLVMContext::MD_range,
                llvm::MDBuilder(call->getContext())
                    .createRange(llvm::APInt(32, 1), llvm::APInt(32, max_extent + 1)));
            replace(*call, threads);
        } else if (const auto axis = axis_of(*quantity_of(call), Quantity::global_index)) {
            const auto read = [&](Quantity x) { return read_quantity(builder, along(x, *axis)); };
            llvm::Value* const block = read(Quantity::block_index);
            llvm::Value* const first =
                builder.CreateMul(block, read(Quantity::block_size), "", true, true);
            replace(*call, builder.CreateAdd(first, read(Quantity::thread_index), "", true, true));
        }
    }
}

} // namespace accel::cc
