// A backend's part in textures, where its device has texture units that accel uses. driver.hpp has
// the rules that all roles share.
#pragma once

#include "hal/queues.hpp"

#include <accel/detail/texels.hpp>

namespace accel::detail {

/// Texels in the device's own layout.
using ArrayHandle = struct OpaqueArray*;

class TextureDriver {
public:
    /// Makes the array, which it does not clear, and fills in the handles of `texels`. A failure
    /// leaves nothing behind.
    virtual Result<ArrayHandle> create(Texels& texels) = 0;
    virtual Result<> destroy(ArrayHandle array, const Texels& texels) = 0;
    /// Copies all the texels. `packed` is device memory.
    virtual Result<> copy(StreamHandle stream, ArrayHandle array, const Texels& texels,
                          void* packed, bool fills_array) = 0;

protected:
    ~TextureDriver() = default;
};

} // namespace accel::detail
