// A backend's part in working beside a program's own use of the vendor's API. driver.hpp has the
// rules that all roles share.
#pragma once

#include "base/function_ref.hpp"
#include "hal/queues.hpp"

namespace accel::detail {

class InteropDriver {
public:
    /// The CUcontext, or the HIP device's number as a pointer.
    virtual void* native_context() = 0;
    /// An error unless the handle means one stream of this device on every thread, as far as the
    /// driver can tell. Null is the default stream.
    virtual Result<> check_stream(StreamHandle stream) = 0;
    /// Whether the program is capturing the stream into a graph of its own.
    virtual Result<bool> is_capturing(StreamHandle stream) = 0;
    /// Lets `body` allocate and wait on other streams, which would otherwise spoil that capture.
    virtual Result<> during_capture(FunctionRef<Result<>()> body) = 0;
    virtual Result<> set_profiling(bool on) = 0;

protected:
    ~InteropDriver() = default;
};

} // namespace accel::detail
