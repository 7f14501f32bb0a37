// What each kernel's code can reach.
#pragma once

#include "support/llvm.hpp"

namespace accel::cc {

using Symbols = llvm::SetVector<llvm::GlobalValue*>;

/// Adds the functions and variables that a value is, or that a constant is made of.
void add_symbols_in(llvm::Value& value, Symbols& symbols);

/// It remembers what it has read, so make a new one after changing the code.
class References {
public:
    explicit References(llvm::Module& module) : module_(module) {}

    /// All that the symbol names, and so on, with the symbol itself.
    Symbols named_from(llvm::GlobalValue& root);
    /// The same, and more if that code calls through a pointer: another kernel may have stored any
    /// function whose address the module takes.
    Symbols reachable_from(llvm::GlobalValue& root);
    /// Whether one of the functions calls through a pointer.
    bool call_indirectly(const Symbols& symbols);

private:
    struct Direct {
        Symbols symbols;
        bool calls_indirectly = false;
    };

    const Direct& direct(llvm::GlobalValue& symbol);
    void close(Symbols& symbols);

    llvm::Module& module_;
    llvm::DenseMap<llvm::GlobalValue*, Direct> known_;
};

} // namespace accel::cc
