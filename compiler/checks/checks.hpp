// The checks that hold for every GPU. A target adds its own.
#pragma once

#include "checks/problems.hpp"
#include "link/other_sources.hpp"

namespace accel::cc {

/// Before the module is optimised: warns of a float that is passed to a math function for doubles.
void warn_of_promotions(llvm::Module& module, const IsLibrary& is_library);

/// Also before that, since the optimiser drops such a write.
void refuse_writes_to_constants(llvm::Module& module, const std::vector<Kernel>& kernels,
                                const IsLibrary& is_library);

// The others see the optimised module, so that code which no kernel reaches does not count.

/// A symbol with no definition, and a variable that needs a constructor.
void check_definitions(llvm::Module& module, const OtherSources& sources, Problems& problems);

/// Instructions and types that no GPU has.
void check_instructions(llvm::Module& module, Problems& problems);

} // namespace accel::cc
