#include "variants/calls.hpp"

#include "passes/markers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Path.h>

#include <map>

namespace accel::cc {
namespace {

// device-lib/src/gpu/lowered.cpp defines these.
constexpr StringRef lowered_quantity = "accel_lowered_quantity";
constexpr StringRef lowered_check_index = "accel_lowered_check_index";
constexpr StringRef lowered_check_part = "accel_lowered_check_part";
constexpr StringRef lowered_audit = "accel_lowered_audit";

llvm::Function* lowered(llvm::Module& module, StringRef name) {
    llvm::IRBuilder<> types(module.getContext());
    llvm::Type* const word = types.getInt32Ty();
    llvm::Type* result = types.getInt64Ty();
    std::vector<llvm::Type*> parameters{result, result, types.getPtrTy(), word};
    if (name == lowered_quantity) {
        parameters = {word};
    } else if (name == lowered_check_part) {
        parameters.insert(parameters.begin(), result);
    } else if (name == lowered_audit) {
        parameters.insert(parameters.begin(), types.getInt1Ty());
        result = types.getVoidTy();
    }
    auto* const type = llvm::FunctionType::get(result, parameters, false);
    return cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
}

StringRef callee_of(const llvm::Value* value) {
    const auto* call = dyn_cast<llvm::CallInst>(value);
    return call != nullptr ? call->getCalledOperand()->getName() : "";
}

void describe_quantity(llvm::Function& marker) {
    marker.setDoesNotAccessMemory();
    marker.setDoesNotThrow();
    marker.setWillReturn();
    marker.setSpeculatable();
}

void describe_check(llvm::Function& marker) {
    // What a thread wrote before it failed can be read afterwards.
    marker.setMemoryEffects(llvm::MemoryEffects::readOnly() |
                            llvm::MemoryEffects::inaccessibleMemOnly());
    // Two checks in one would have the worse of their indices and the worse of their sizes.
    marker.addFnAttr(llvm::Attribute::NoMerge);
}

std::optional<u32> global_axis_of(llvm::Instruction& sum) {
    namespace match = llvm::PatternMatch;
    std::array<llvm::Value*, 3> parts{};
    const auto part = [&](std::size_t at) {
        return match::m_ZExtOrSelf(match::m_Value(parts.at(at)));
    };
    const bool is_wide_enough = sum.getType()->isIntegerTy(32) || sum.getType()->isIntegerTy(64);
    if (!is_wide_enough ||
        !match::match(&sum, match::m_c_Add(match::m_Mul(part(0), part(1)), part(2)))) {
        return {};
    }
    for (u32 axis = 0; axis < 3; ++axis) {
        const auto is = [&](std::size_t at, Quantity x) {
            return quantity_of(parts.at(at)) == along(x, axis);
        };
        if (is(2, Quantity::thread_index) &&
            ((is(0, Quantity::block_index) && is(1, Quantity::block_size)) ||
             (is(1, Quantity::block_index) && is(0, Quantity::block_size)))) {
            return axis;
        }
    }
    return {};
}

/// An array that a Span covers can then live in registers.
bool settle_constants(const Check& check) {
    auto* const index = dyn_cast<llvm::ConstantInt>(check.index());
    const auto* const size = dyn_cast<llvm::ConstantInt>(check.size());
    if (index != nullptr && check.count() == nullptr && size != nullptr &&
        index->getValue().ult(size->getValue())) {
        replace(*check.call, index);
        return true;
    }
    if (index != nullptr && check.count() != nullptr && index->isZero() &&
        !check.call->use_empty()) {
        check.call->replaceAllUsesWith(index);
        return true;
    }
    return false;
}

} // namespace

void ask_for_lowered_calls(llvm::Module& module) {
    for (const StringRef name :
         {lowered_quantity, lowered_check_index, lowered_check_part, lowered_audit}) {
        lowered(module, name);
    }
}

bool is_lowered_call(const llvm::GlobalValue& symbol) {
    return symbol.getName().starts_with("accel_lowered_");
}

void describe_calls(llvm::Module& module) {
    for (const auto& [name, describe] : {std::pair(markers::quantity32, &describe_quantity),
                                         {markers::quantity64, describe_quantity},
                                         {markers::check_index, describe_check},
                                         {markers::check_part, describe_check}}) {
        if (llvm::Function* marker = module.getFunction(name)) {
            describe(*marker);
            marker->setNotConvergent();
            marker->setNoSync();
            for (llvm::CallBase* call : calls_of(marker)) {
                call->setNotConvergent();
            }
        }
    }
}

void lower_calls(llvm::Module& module) {
    for (const auto& [marker, name] : {std::pair(markers::quantity32, lowered_quantity),
                                       {markers::quantity64, lowered_quantity},
                                       {markers::check_index, lowered_check_index},
                                       {markers::check_part, lowered_check_part}}) {
        for (llvm::CallBase* call : calls_of(module.getFunction(marker))) {
            llvm::IRBuilder<> builder(call);
            const llvm::SmallVector<llvm::Value*> arguments(call->args());
            replace(*call, builder.CreateTrunc(builder.CreateCall(lowered(module, name), arguments),
                                               call->getType()));
        }
    }
    for (llvm::Function& function : module) {
        locate_calls(function);
        if (is_lowered_call(function) && !function.isDeclaration()) {
            function.setLinkage(llvm::GlobalValue::InternalLinkage);
        }
    }
}

bool simplify_calls(llvm::Function& function) {
    bool has_changed = false;
    // By the block, the index, the size and the line.
    std::map<std::pair<llvm::BasicBlock*, std::vector<llvm::Value*>>, llvm::Instruction*> made;
    for (llvm::Instruction* instruction : instructions_of(function)) {
        if (const auto check = Check::of(instruction)) {
            const auto operands = instruction->operand_values();
            llvm::Instruction*& same =
                made[{instruction->getParent(), {operands.begin(), operands.end()}}];
            if (same != nullptr) {
                replace(*instruction, same);
                has_changed = true;
            } else if (settle_constants(*check)) {
                has_changed = true;
            } else {
                same = instruction;
            }
        } else if (const auto axis = global_axis_of(*instruction)) {
            llvm::IRBuilder<> builder(instruction);
            replace(*instruction, read_quantity(builder, along(Quantity::global_index, *axis),
                                                instruction->getType()->getIntegerBitWidth()));
            has_changed = true;
        }
    }
    return has_changed;
}

std::optional<Quantity> quantity_of(const llvm::Value* value) {
    if (const StringRef name = callee_of(value);
        name != markers::quantity32 && name != markers::quantity64) {
        return {};
    }
    const auto* which = dyn_cast<llvm::ConstantInt>(cast<llvm::CallInst>(value)->getArgOperand(0));
    return which != nullptr ? std::optional(static_cast<Quantity>(which->getZExtValue()))
                            : std::nullopt;
}

std::optional<u32> axis_of(Quantity quantity, Quantity x) {
    const u32 axis = static_cast<u32>(quantity) - static_cast<u32>(x);
    return axis < 3 ? std::optional(axis) : std::nullopt;
}

llvm::Value* read_quantity(llvm::IRBuilder<>& builder, Quantity quantity, unsigned bits) {
    llvm::FunctionCallee marker = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        bits == 32 ? markers::quantity32 : markers::quantity64, builder.getIntNTy(bits),
        builder.getInt32Ty());
    describe_quantity(*cast<llvm::Function>(marker.getCallee()));
    return builder.CreateCall(marker, builder.getInt32(static_cast<u32>(quantity)));
}

std::vector<llvm::CallInst*> quantities_in(llvm::Function& function) {
    std::vector<llvm::CallInst*> calls = instructions_of<llvm::CallInst>(function);
    std::erase_if(calls, [](const llvm::CallInst* call) { return !quantity_of(call); });
    return calls;
}

std::optional<Check> Check::of(llvm::Value* value) {
    const StringRef name = callee_of(value);
    if (name != markers::check_index && name != markers::check_part) {
        return {};
    }
    return Check{cast<llvm::CallInst>(value)};
}

CheckManifest Check::describe(Fate fate) const {
    // A function that takes an Index, and is not inlined, has no place of its own.
    StringRef file = "(a caller)";
    llvm::getConstantStringInfo(call->getArgOperand(call->arg_size() - 2), file);
    const auto* line = dyn_cast<llvm::ConstantInt>(call->getArgOperand(call->arg_size() - 1));
    return {llvm::sys::path::filename(file).str(),
            line != nullptr ? static_cast<u32>(line->getZExtValue()) : 0, fate};
}

void Check::remove(bool audits) const {
    if (audits) {
        llvm::IRBuilder<> builder(call);
        llvm::Value* const holds =
            count() == nullptr
                ? builder.CreateICmpULT(index(), size())
                : builder.CreateAnd(
                      builder.CreateICmpULE(index(), size()),
                      builder.CreateICmpULE(count(), builder.CreateSub(size(), index())));
        builder.CreateCall(lowered(*call->getModule(), lowered_audit),
                           {holds, index(), size(), call->getArgOperand(call->arg_size() - 2),
                            call->getArgOperand(call->arg_size() - 1)});
    }
    replace(*call, index());
}

std::vector<Check> checks_in(llvm::Function& function) {
    std::vector<Check> checks;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (const auto check = Check::of(&instruction)) {
            checks.push_back(*check);
        }
    }
    return checks;
}

bool is_audit(const llvm::Value* value) { return callee_of(value) == lowered_audit; }

llvm::LoadInst* read_header(llvm::IRBuilder<>& builder, u64 offset) {
    llvm::Value* const header = std::prev(builder.GetInsertBlock()->getParent()->arg_end());
    return builder.CreateAlignedLoad(
        builder.getInt32Ty(),
        builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), header, offset),
        llvm::Align(sizeof(u32)));
}

std::optional<u64> argument_offset(const llvm::Value* value) {
    // An entry's parameters are the Pack, unless that is empty, and the header. A Pack of one
    // number or pointer may come as that value.
    const auto is_pack = [](const llvm::Value* candidate, bool is_in_memory) {
        const auto* parameter = dyn_cast<llvm::Argument>(candidate);
        return parameter != nullptr && parameter->getArgNo() == 0 &&
               parameter->getParent()->arg_size() == 2 &&
               (is_in_memory ? is_constant_in_memory(*parameter)
                             : !parameter->hasPointeeInMemoryValueAttr());
    };
    if (is_pack(value, false)) {
        return 0;
    }
    const auto* load = dyn_cast<llvm::LoadInst>(value);
    if (load == nullptr || !load->isSimple()) {
        return {};
    }
    const llvm::DataLayout& layout = load->getDataLayout();
    llvm::APInt offset(layout.getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
    const llvm::Value* const base =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true);
    if (!is_pack(base, true)) {
        return {};
    }
    // Code that never runs may read past a table among the arguments.
    const u64 bytes =
        layout.getTypeAllocSize(cast<llvm::Argument>(base)->getPointeeInMemoryValueType());
    const bool is_inside =
        offset.ult(bytes) &&
        offset.getZExtValue() + layout.getTypeStoreSize(load->getType()) <= bytes;
    return is_inside ? std::optional(offset.getZExtValue()) : std::nullopt;
}

} // namespace accel::cc
