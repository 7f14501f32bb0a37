#include "checks/references.hpp"
#include "targets/nvptx/passes.hpp"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace accel::cc {
namespace {

constexpr StringRef declaration_suffix = "$declared_ahead";

llvm::GlobalVariable* declaration_of(llvm::GlobalVariable& variable) {
    llvm::Module& module = *variable.getParent();
    const std::string suffix = declaration_suffix.str();
    if (variable.hasLocalLinkage()) {
        // Only a local symbol has its dots replaced by LLVM.
        variable.setName(text("cyclic_data_{0}", module.global_size()));
        variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
        auto* declaration = new llvm::GlobalVariable(
            module, variable.getValueType(), variable.isConstant(),
            llvm::GlobalValue::ExternalLinkage, nullptr, variable.getName() + suffix, nullptr,
            llvm::GlobalValue::NotThreadLocal, variable.getAddressSpace());
        declaration->setAlignment(variable.getAlign());
    }
    return module.getNamedGlobal(variable.getName().str() + suffix);
}

class CycleBreaker {
public:
    void visit(llvm::GlobalVariable& variable) {
        if (!variable.hasInitializer() || !visited_.insert(&variable).second) {
            return;
        }
        open_.insert(&variable);
        Symbols named;
        add_symbols_in(*variable.getInitializer(), named);
        llvm::ValueToValueMapTy declarations;
        for (llvm::GlobalValue* symbol : named) {
            auto* other = dyn_cast<llvm::GlobalVariable>(symbol);
            if (open_.contains(other)) {
                declarations[other] = declaration_of(*other);
            } else if (other != nullptr) {
                visit(*other);
            }
        }
        if (!declarations.empty()) {
            variable.setInitializer(llvm::MapValue(variable.getInitializer(), declarations));
        }
        open_.erase(&variable);
    }

private:
    llvm::DenseSet<llvm::GlobalVariable*> visited_;
    /// Those whose initial values lead to the variable at hand.
    llvm::DenseSet<llvm::GlobalVariable*> open_;
};

} // namespace

void break_data_cycles(llvm::Module& module) {
    CycleBreaker breaker;
    for (llvm::GlobalVariable& variable : module.globals()) {
        breaker.visit(variable);
    }
}

std::string join_declarations(StringRef ptx) {
    llvm::SmallVector<StringRef> lines;
    ptx.split(lines, '\n');
    const auto variable_of = [](StringRef head) {
        return head.rsplit(' ').second.take_until([](char c) { return c == '[' || c == '$'; });
    };
    Strings joined;
    for (const StringRef line : lines) {
        llvm::SmallVector<StringRef> pieces;
        line.split(pieces, declaration_suffix);
        if (pieces.size() == 1 || !line.starts_with(".extern")) {
            joined.push_back(llvm::join(pieces, ""));
            continue;
        }
        // LLVM declares bytes and defines words, and ptxas wants the two to agree.
        for (StringRef definition : lines) {
            const StringRef head = definition.split(" = ").first;
            if (head.starts_with(".visible") && variable_of(head) == variable_of(line)) {
                joined.push_back((".extern " + head.split(' ').second + ";").str());
            }
        }
    }
    return llvm::join(joined, "\n");
}

} // namespace accel::cc
