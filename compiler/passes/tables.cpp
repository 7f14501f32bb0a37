#include "passes/passes.hpp"

namespace accel::cc {
namespace {

/// Adds the loads through the pointer. Returns false if it has a use that is no load and not
/// `copy`.
bool collect_loads(llvm::Value& pointer, const llvm::MemCpyInst& copy,
                   std::vector<llvm::LoadInst*>& loads) {
    return std::ranges::all_of(pointer.users(), [&](llvm::User* user) {
        if (auto* load = dyn_cast<llvm::LoadInst>(user)) {
            loads.push_back(load);
            return load->isSimple();
        }
        if (isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) {
            return collect_loads(*user, copy, loads);
        }
        return user == &copy || cast<llvm::Instruction>(user)->isLifetimeStartOrEnd();
    });
}

/// The place in `table` that corresponds to a place in its copy.
llvm::Value* moved_to(llvm::IRBuilder<>& builder, llvm::Value* pointer, llvm::Value* table) {
    if (isa<llvm::AllocaInst>(pointer)) {
        return table;
    }
    llvm::Value* const base = moved_to(builder, cast<llvm::User>(pointer)->getOperand(0), table);
    auto* const element = dyn_cast<llvm::GetElementPtrInst>(pointer);
    return element == nullptr
               ? base
               : builder.CreateGEP(element->getSourceElementType(), base,
                                   llvm::SmallVector<llvm::Value*>(element->indices()));
}

} // namespace

void read_tables_in_place(llvm::Function& entry) {
    const llvm::DataLayout& layout = entry.getDataLayout();
    for (llvm::MemCpyInst* copy : instructions_of<llvm::MemCpyInst>(entry)) {
        llvm::APInt offset(layout.getIndexTypeSizeInBits(copy->getRawSource()->getType()), 0);
        auto* const pack = dyn_cast<llvm::Argument>(
            copy->getRawSource()->stripAndAccumulateConstantOffsets(layout, offset, true));
        auto* const local = dyn_cast<llvm::AllocaInst>(copy->getDest());
        std::vector<llvm::LoadInst*> loads;
        if (pack == nullptr || !is_constant_in_memory(*pack) || local == nullptr ||
            !collect_loads(*local, *copy, loads)) {
            continue;
        }
        const llvm::Align alignment =
            llvm::commonAlignment(pack->getParamAlign().valueOrOne(), offset.getZExtValue());
        for (llvm::LoadInst* load : loads) {
            llvm::IRBuilder<> builder(load);
            llvm::Value* const table = builder.CreatePtrAdd(pack, builder.getInt(offset));
            load->setOperand(0, moved_to(builder, load->getPointerOperand(), table));
            load->setAlignment(std::min(load->getAlign(), alignment));
        }
        copy->eraseFromParent();
    }
}

} // namespace accel::cc
