// The one place that names each backend. The build defines ACCEL_HAS_<BACKEND> as 1 or 0.
#include "backends.hpp"

namespace accel::detail {

constinit const std::array<BackendEntry, backend_count> backend_table{{
    {Backend::cuda, true, ACCEL_HAS_CUDA ? load_cuda : nullptr},
    {Backend::hip, true, ACCEL_HAS_HIP ? load_hip : nullptr},
    {Backend::cpu, false, ACCEL_HAS_CPU ? load_cpu : nullptr},
}};

} // namespace accel::detail
