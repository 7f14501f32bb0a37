#include "checks/references.hpp"
#include "passes/passes.hpp"

#include <accel/detail/registry.hpp>

namespace accel::cc {
namespace {

/// The device library never inlines these functions. The optimiser may copy one, and then adds a
/// dot and more to its name.
u32 service_of(const llvm::GlobalValue& symbol) {
    const StringRef name = symbol.getName().split('.').first;
    if (name == "_ZN5accel6detail13heap_allocateEmm" || name == "_ZN5accel6detail9heap_freeEPv") {
        return uses_heap;
    }
    return name == "_ZN5accel6detail8end_textERNS0_7MessageE" ? uses_text : 0;
}

} // namespace

void find_services(llvm::Module& module, std::vector<Kernel>& kernels) {
    References references(module);
    for (Kernel& kernel : kernels) {
        const Symbols reached = references.reachable_from(*kernel.entry);
        for (const llvm::GlobalValue* symbol : reached) {
            kernel.code.uses |= service_of(*symbol);
        }
        kernel.code.uses |= references.call_indirectly(reached) ? calls_indirectly : 0;
    }
}

} // namespace accel::cc
