#include "checks/references.hpp"

namespace accel::cc {

void add_symbols_in(llvm::Value& value, Symbols& symbols) {
    if (auto* symbol = dyn_cast<llvm::GlobalValue>(&value)) {
        symbols.insert(symbol);
    } else if (auto* constant = dyn_cast<llvm::Constant>(&value)) {
        for (llvm::Value* part : constant->operand_values()) {
            add_symbols_in(*part, symbols);
        }
    }
}

const References::Direct& References::direct(llvm::GlobalValue& symbol) {
    const auto [known, is_new] = known_.try_emplace(&symbol);
    Direct& found = known->second;
    if (!is_new) {
        return found;
    }
    // A variable's operand is its initial value, and an alias's is what it stands for.
    for (llvm::Value* operand : symbol.operand_values()) {
        add_symbols_in(*operand, found.symbols);
    }
    if (auto* function = dyn_cast<llvm::Function>(&symbol)) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            const auto* call = dyn_cast<llvm::CallBase>(&instruction);
            found.calls_indirectly |= call != nullptr && call->isIndirectCall();
            for (llvm::Value* operand : instruction.operand_values()) {
                add_symbols_in(*operand, found.symbols);
            }
        }
    }
    return found;
}

void References::close(Symbols& symbols) {
    for (std::size_t next = 0; next < symbols.size(); ++next) {
        symbols.set_union(direct(*symbols[next]).symbols);
    }
}

Symbols References::named_from(llvm::GlobalValue& root) {
    Symbols symbols;
    symbols.insert(&root);
    close(symbols);
    return symbols;
}

bool References::call_indirectly(const Symbols& symbols) {
    return std::ranges::any_of(
        symbols, [&](llvm::GlobalValue* symbol) { return direct(*symbol).calls_indirectly; });
}

Symbols References::reachable_from(llvm::GlobalValue& root) {
    Symbols symbols = named_from(root);
    if (call_indirectly(symbols)) {
        for (llvm::Function& function : module_) {
            if (function.hasAddressTaken()) {
                symbols.insert(&function);
            }
        }
        close(symbols);
    }
    return symbols;
}

} // namespace accel::cc
