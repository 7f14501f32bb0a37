#include "checks/checks.hpp"

#include "link/modules.hpp"
#include "passes/passes.hpp"

namespace accel::cc {
namespace {

std::string readable(const llvm::GlobalValue& symbol) {
    return llvm::demangle(symbol.getName().split('.').first.str());
}

void report_undefined(const llvm::GlobalValue& symbol, const OtherSources& sources,
                      Problems& problems) {
    const StringRef name = symbol.getName();
    const auto* variable = dyn_cast<llvm::GlobalVariable>(&symbol);
    const bool has_lambdas = sources.are_for_lambdas();
    if (variable != nullptr && variable->hasAttribute(OtherSources::writable_attribute)) {
        problems.add(symbol,
                     text("{0} is a variable of {1}, and a GPU cannot share it with the host",
                          readable(symbol), has_lambdas ? "host code" : "another source file"),
                     has_lambdas ? "    Make it constexpr, or capture a local copy of it.\n"
                                 : "    Make it a constant, or pass it as an argument.\n");
    } else if (name == "__cxa_throw" || name == "__cxa_allocate_exception" ||
               name == "__cxa_rethrow") {
        problems.add(symbol, "a GPU has no exceptions", "    Call accel::panic instead.\n");
    } else {
        problems.add(
            symbol, text("{0} has no definition on a GPU", readable(symbol)),
            "    Define it in a header or a source file of this target. Files, streams, "
            "threads and other services of the operating system exist only on the host.\n" +
                sources.failures_for(name));
    }
}

} // namespace

void check_definitions(llvm::Module& module, const OtherSources& sources, Problems& problems) {
    for (const llvm::GlobalValue* symbol : undefined_symbols(module)) {
        report_undefined(*symbol, sources, problems);
    }
    for (const llvm::GlobalVariable& variable : module.globals()) {
        if (variable.hasAttribute(constructed_attribute)) {
            problems.add(variable,
                         text("the global variable {0} needs a constructor at run time, and a GPU "
                              "runs none",
                              readable(variable)),
                         "    Make it constexpr or constinit, or pass it as an argument.\n");
        }
    }
}

} // namespace accel::cc
