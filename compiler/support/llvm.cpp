#include "support/llvm.hpp"

#include <cstdlib>
#include <memory>

namespace accel::cc {
namespace {

using NamePart = char* (llvm::ItaniumPartialDemangler::*)(char*, std::size_t*) const;

std::string part_of_name(StringRef symbol, NamePart part) {
    const std::string mangled = symbol.str();
    llvm::ItaniumPartialDemangler demangler;
    if (!symbol.starts_with("_Z") || demangler.partialDemangle(mangled.c_str()) ||
        !demangler.isFunction()) {
        return llvm::demangle(mangled);
    }
    const std::unique_ptr<char, void (*)(void*)> name((demangler.*part)(nullptr, nullptr),
                                                      std::free);
    return name ? name.get() : mangled;
}

} // namespace

std::string short_name(StringRef symbol) {
    return part_of_name(symbol, &llvm::ItaniumPartialDemangler::getFunctionName);
}

std::string identifier_of(StringRef symbol) {
    const std::string name =
        part_of_name(symbol, &llvm::ItaniumPartialDemangler::getFunctionBaseName);
    const StringRef whole = StringRef(name).split('[').first;
    const StringRef last = whole.substr(whole.find_last_of(": ") + 1);
    return whole.starts_with("operator") ? "operator" : last.split('<').first.str();
}

} // namespace accel::cc
