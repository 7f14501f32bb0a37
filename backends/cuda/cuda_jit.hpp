// The driver's compiler and linker. Both need a current context.
#pragma once

#include "cuda_api.hpp"

namespace accel::detail::cuda {

Result<CUmodule> load_module(const Api& api, std::span<const std::byte> image,
                             const CompilerOptions& options);

Result<std::vector<std::byte>> link_cubin(const Api& api, std::span<const LinkerInput> inputs,
                                          const CompilerOptions& options);

} // namespace accel::detail::cuda
