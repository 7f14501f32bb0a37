// The variables and exceptions of the host code around a lambda, in its code for a GPU.
#include "lambdas/lambdas.hpp"

#include "link/other_sources.hpp"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace accel::cc {
namespace {

/// clang emits a trap for each `throw`, and for a destructor that can never be called.
void restore_throws(llvm::Module& module) {
    for (llvm::CallBase* trap : calls_of(module.getFunction("llvm.trap"))) {
        if (!trap->getFunction()->getName().ends_with("D0Ev")) {
            trap->setCalledFunction(
                module.getOrInsertFunction("__cxa_rethrow", trap->getFunctionType()));
        }
    }
}

/// Copies constants from another module, with the constants that they point to.
class ConstantImporter final : public llvm::ValueMaterializer {
public:
    explicit ConstantImporter(llvm::Module& module) : module_(module) {}

    static bool can_import(const llvm::GlobalValue* symbol) {
        const auto* variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(symbol);
        return variable != nullptr && variable->isConstant() && variable->hasInitializer();
    }

    llvm::Constant* import(const llvm::GlobalValue& symbol) {
        return llvm::MapValue(&symbol, copies_, llvm::RF_None, nullptr, this);
    }

    llvm::Value* materialize(llvm::Value* value) override {
        auto* const symbol = dyn_cast<llvm::GlobalValue>(value);
        if (symbol == nullptr) {
            return nullptr;
        }
        // What is no constant stays undefined, and is refused if a kernel reaches it.
        const bool is_known = can_import(symbol);
        auto* const copy = new llvm::GlobalVariable(
            module_, is_known ? symbol->getValueType() : llvm::Type::getInt8Ty(value->getContext()),
            true, llvm::GlobalValue::ExternalLinkage, nullptr, symbol->getName() + ".host", nullptr,
            llvm::GlobalValue::NotThreadLocal,
            module_.getDataLayout().getDefaultGlobalsAddressSpace());
        llvm::Constant* const address = llvm::ConstantExpr::getPointerCast(copy, value->getType());
        if (is_known) {
            copy->setAlignment(cast<llvm::GlobalVariable>(symbol)->getAlign());
            pending_.emplace_back(cast<llvm::GlobalVariable>(symbol), copy);
        }
        return address;
    }

    /// Gives the copies their values, which may import more.
    void finish() {
        while (!pending_.empty()) {
            const auto [original, copy] = pending_.pop_back_val();
            copy->setInitializer(
                llvm::MapValue(original->getInitializer(), copies_, llvm::RF_None, nullptr, this));
            copy->setLinkage(llvm::GlobalValue::InternalLinkage);
        }
    }

private:
    llvm::Module& module_;
    llvm::ValueToValueMapTy copies_;
    llvm::SmallVector<std::pair<llvm::GlobalVariable*, llvm::GlobalVariable*>> pending_;
};

} // namespace

void isolate_lambdas(llvm::Module& module) {
    llvm::SmallVector<llvm::Module::ModuleFlagEntry> flags;
    module.getModuleFlagsMetadata(flags);
    module.eraseNamedMetadata(module.getModuleFlagsMetadata());
    for (const auto& [behaviour, key, value] : flags) {
        if (!key->getString().starts_with("openmp")) {
            module.addModuleFlag(behaviour, key->getString(), value);
        }
    }
    restore_throws(module);
    keep_code_and_constants(module);
}

void import_constants(llvm::Module& module, const llvm::Module& host) {
    ConstantImporter importer(module);
    for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
        StringRef name = variable.getName();
        name.consume_back(OtherSources::local_suffix);
        const llvm::GlobalVariable* original = host.getNamedGlobal(name);
        if (!variable.isDeclaration() || original == nullptr || original->isDeclaration()) {
            continue;
        }
        if (ConstantImporter::can_import(original)) {
            variable.replaceAllUsesWith(llvm::ConstantExpr::getPointerCast(
                importer.import(*original)->stripPointerCasts(), variable.getType()));
        } else {
            variable.addAttribute(OtherSources::writable_attribute);
        }
    }
    importer.finish();
}

} // namespace accel::cc
