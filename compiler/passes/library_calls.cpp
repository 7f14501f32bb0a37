#include "passes/passes.hpp"

namespace accel::cc {
namespace {

/// Those of <cmath> that cost more than an instruction.
constexpr std::array<StringRef, 40> math_functions{
    "acos",  "acosh", "asin",   "asinh", "atan",   "atan2",  "atanh",     "cbrt",
    "cos",   "cosh",  "erf",    "erfc",  "exp",    "exp10",  "exp2",      "expm1",
    "fmod",  "frexp", "hypot",  "ldexp", "lgamma", "llrint", "llround",   "log",
    "log10", "log1p", "log2",   "lrint", "lround", "modf",   "remainder", "pow",
    "powi",  "sin",   "sincos", "sinh",  "sqrt",   "tan",    "tanh",      "tgamma"};

class LibraryCalls {
public:
    explicit LibraryCalls(llvm::Instruction& at) : at_(at), builder_(&at) {}

    /// The instruction's value as calls, or null if it needs none.
    llvm::Value* lower() {
        const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&at_);
        if (intrinsic != nullptr) {
            name_ = math_function_of(*intrinsic->getCalledFunction());
        } else if (at_.getOpcode() == llvm::Instruction::FRem) {
            name_ = "fmod";
        }
        // The device library's own sqrt is that intrinsic.
        if ((name_.empty() || name_ == "sqrt") && !is_wide_conversion()) {
            return nullptr;
        }
        std::vector<llvm::Value*> operands(at_.value_op_begin(), at_.value_op_end());
        if (intrinsic != nullptr) {
            operands.pop_back();
        }
        auto* vector = dyn_cast<llvm::FixedVectorType>(at_.getType());
        if (vector == nullptr) {
            return operands[0]->getType()->isVectorTy() ? nullptr : scalar(operands, at_.getType());
        }
        llvm::Value* result = llvm::PoisonValue::get(vector);
        for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
            std::vector<llvm::Value*> parts = operands;
            for (llvm::Value*& part : parts) {
                part = part->getType()->isVectorTy() ? builder_.CreateExtractElement(part, lane)
                                                     : part;
            }
            result =
                builder_.CreateInsertElement(result, scalar(parts, vector->getElementType()), lane);
        }
        return result;
    }

private:
    /// LLVM expands the conversions of still wider integers by itself.
    [[nodiscard]] bool is_wide_conversion() const {
        const bool from_integer = isa<llvm::SIToFPInst, llvm::UIToFPInst>(at_);
        if (!from_integer && !isa<llvm::FPToSIInst, llvm::FPToUIInst>(at_)) {
            return false;
        }
        const unsigned bits =
            (from_integer ? at_.getOperand(0) : &at_)->getType()->getScalarSizeInBits();
        return bits > 64 && bits <= 128;
    }

    llvm::Value* call(const std::string& name, llvm::Type* result,
                      const std::vector<llvm::Value*>& arguments) {
        std::vector<llvm::Type*> types;
        types.reserve(arguments.size());
        for (const llvm::Value* argument : arguments) {
            types.push_back(argument->getType());
        }
        return builder_.CreateCall(at_.getModule()->getOrInsertFunction(
                                       name, llvm::FunctionType::get(result, types, false)),
                                   arguments);
    }

    llvm::Value* convert(llvm::Value* value, llvm::Type* type) {
        const bool is_signed = isa<llvm::SIToFPInst, llvm::FPToSIInst>(at_);
        llvm::Type* wide = builder_.getInt128Ty();
        if (type->isIntegerTy()) {
            value = builder_.CreateFPExt(value, builder_.getDoubleTy());
            return builder_.CreateTrunc(
                call(is_signed ? "__fixdfti" : "__fixunsdfti", wide, {value}), type);
        }
        llvm::Type* real = type->isFloatTy() ? type : builder_.getDoubleTy();
        const std::string name =
            text("__float{0}ti{1}f", is_signed ? "" : "un", real->isFloatTy() ? "s" : "d");
        return builder_.CreateFPTrunc(
            call(name, real, {builder_.CreateIntCast(value, wide, is_signed)}), type);
    }

    /// For modf, frexp and sincos, whose C forms give results through pointers.
    llvm::Value* with_two_results(const std::string& name, std::vector<llvm::Value*> arguments,
                                  llvm::StructType* type) {
        llvm::IRBuilder<> start(&*at_.getFunction()->getEntryBlock().begin());
        const unsigned returned = name_ == "sincos" ? 0 : 1;
        for (llvm::Type* part : type->elements().drop_front(returned)) {
            arguments.push_back(
                builder_.CreateAddrSpaceCast(start.CreateAlloca(part), builder_.getPtrTy()));
        }
        llvm::Value* first =
            call(name, returned != 0 ? type->getElementType(0) : builder_.getVoidTy(), arguments);
        llvm::Value* result = llvm::PoisonValue::get(type);
        for (unsigned i = 0; i < 2; ++i) {
            llvm::Value* part = i < returned ? first
                                             : builder_.CreateLoad(type->getElementType(i),
                                                                   arguments[1 + i - returned]);
            result = builder_.CreateInsertValue(result, part, i);
        }
        return result;
    }

    llvm::Value* scalar(std::vector<llvm::Value*> arguments, llvm::Type* type) {
        if (name_.empty()) {
            return convert(arguments[0], type);
        }
        // A 16-bit float is computed as a float.
        const bool is_double = arguments[0]->getType()->isDoubleTy();
        llvm::Type* real = is_double ? builder_.getDoubleTy() : builder_.getFloatTy();
        for (llvm::Value*& argument : arguments) {
            argument = argument->getType()->isFloatingPointTy()
                           ? builder_.CreateFPCast(argument, real)
                           : builder_.CreateSExtOrTrunc(argument, builder_.getInt32Ty());
        }
        const std::string name = name_ == "powi" ? (is_double ? "__powidf2" : "__powisf2")
                                                 : name_.str() + (is_double ? "" : "f");
        if (auto* pair = dyn_cast<llvm::StructType>(type)) {
            return with_two_results(name, arguments, pair);
        }
        return type->isIntegerTy()
                   ? builder_.CreateTrunc(call(name, builder_.getInt64Ty(), arguments), type)
                   : builder_.CreateFPCast(call(name, real, arguments), type);
    }

    llvm::Instruction& at_;
    llvm::IRBuilder<> builder_;
    StringRef name_;
};

} // namespace

StringRef math_function_of(const llvm::Function& function) {
    StringRef name = function.getName();
    if (name.consume_front("llvm.")) {
        name = name.split('.').first;
    }
    const auto* found = std::ranges::find(math_functions, name);
    return found != math_functions.end() ? *found : "";
}

bool call_library(llvm::Module& module) {
    bool has_changed = false;
    for (llvm::Instruction* instruction : instructions_of(module)) {
        if (!isa<llvm::IntrinsicInst, llvm::CastInst, llvm::BinaryOperator>(instruction)) {
            continue;
        }
        if (llvm::Value* lowered = LibraryCalls(*instruction).lower()) {
            replace(*instruction, lowered);
            has_changed = true;
        }
    }
    return has_changed;
}

} // namespace accel::cc
