// Every print ends here and no panic does, so a kernel that reaches this file needs a text ring.
// A GPU build looks for the function, and a CPU build for the marker.
#include "message.hpp"

#if !ACCEL_DETAIL_GPU
extern "C" const char accel_uses_text = 1;
#endif

namespace accel::detail {

[[gnu::noinline]] void end_text(Message& message) { send_fragment(message, true); }

} // namespace accel::detail
