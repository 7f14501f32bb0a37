#include "variants/accesses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace accel::cc {
namespace {

constexpr StringRef bounded_base_marker = "accel_bounded_base";

} // namespace

Address::Address(llvm::Value* pointer, const llvm::DataLayout& layout) : base(pointer) {
    u64 sum = 0;
    while (isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(base)) {
        if (auto* element = dyn_cast<llvm::GEPOperator>(base)) {
            for (auto at = llvm::gep_type_begin(element); at != llvm::gep_type_end(element); ++at) {
                const auto* number = dyn_cast<llvm::ConstantInt>(at.getOperand());
                if (llvm::StructType* record = at.getStructTypeOrNull()) {
                    sum += layout.getStructLayout(record)->getElementOffset(
                        static_cast<unsigned>(number->getZExtValue()));
                } else if (number != nullptr) {
                    sum += number->getValue().sextOrTrunc(64).getZExtValue() *
                           at.getSequentialElementStride(layout);
                } else {
                    terms.emplace_back(at.getOperand(), at.getSequentialElementStride(layout));
                }
            }
        }
        base = cast<llvm::User>(base)->getOperand(0);
    }
    constant = static_cast<std::int64_t>(sum);
}

bool Access::avoids_buffers() const {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(pointer->get(), objects, nullptr, 0);
    return std::ranges::all_of(objects, [](const llvm::Value* object) {
        const auto* parameter = dyn_cast<llvm::Argument>(object);
        return isa<llvm::AllocaInst>(object) ||
               object->getType()->getPointerAddressSpace() == shared_address_space ||
               (parameter != nullptr && parameter->hasPointeeInMemoryValueAttr());
    });
}

std::vector<Access> accesses_of(llvm::Instruction& instruction) {
    const auto with = [&](unsigned operand, llvm::Type* type, bool writes) {
        return std::vector<Access>{{&instruction.getOperandUse(operand),
                                    instruction.getDataLayout().getTypeStoreSize(type), writes}};
    };
    if (isa<llvm::LoadInst>(instruction)) {
        return with(0, instruction.getType(), false);
    }
    if (isa<llvm::StoreInst>(instruction)) {
        return with(1, instruction.getOperand(0)->getType(), true);
    }
    if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
        return with(0, instruction.getOperand(1)->getType(), true);
    }
    std::vector<Access> accesses;
    if (auto* call = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
        const auto* length = dyn_cast<llvm::ConstantInt>(call->getLength());
        const u64 bytes = length != nullptr ? length->getZExtValue() : 0;
        accesses.push_back({&call->getOperandUse(0), bytes, true});
        if (isa<llvm::MemTransferInst>(call)) {
            accesses.push_back({&call->getOperandUse(1), bytes, false});
        }
    }
    return accesses;
}

std::vector<Access> accesses_in(llvm::Function& function) {
    std::vector<Access> accesses;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        llvm::append_range(accesses, accesses_of(instruction));
    }
    return accesses;
}

AfterWrites::AfterWrites(llvm::ArrayRef<llvm::Instruction*> writes) {
    const auto add_successors = [&](const llvm::BasicBlock* block) {
        whole_blocks_.insert(llvm::succ_begin(block), llvm::succ_end(block));
    };
    for (const llvm::Instruction* write : writes) {
        const llvm::Instruction*& first = first_writes_[write->getParent()];
        first = first != nullptr && first->comesBefore(write) ? first : write;
        add_successors(write->getParent());
    }
    for (std::size_t next = 0; next < whole_blocks_.size(); ++next) {
        add_successors(whole_blocks_[next]);
    }
}

bool AfterWrites::has(const llvm::Instruction& instruction) const {
    const llvm::Instruction* const first = first_writes_.lookup(instruction.getParent());
    return whole_blocks_.contains(instruction.getParent()) ||
           (first != nullptr && first->comesBefore(&instruction));
}

std::optional<BoundedBase> BoundedBase::of(llvm::Value* value) {
    auto* const call = dyn_cast<llvm::CallInst>(value);
    if (call == nullptr || !call->getCalledOperand()->getName().starts_with(bounded_base_marker)) {
        return {};
    }
    return BoundedBase{call};
}

BoundedBase BoundedBase::create(llvm::IRBuilder<>& builder, llvm::Value* pointer,
                                unsigned unit_shift) {
    llvm::Type* const type = pointer->getType();
    llvm::FunctionCallee marker = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        text("{0}.p{1}", bounded_base_marker, type->getPointerAddressSpace()), type, type,
        builder.getInt32Ty());
    auto& function = *cast<llvm::Function>(marker.getCallee());
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
    function.setSpeculatable();
    return {builder.CreateCall(marker, {pointer, builder.getInt32(unit_shift)})};
}

} // namespace accel::cc
