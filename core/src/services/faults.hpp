// The words for a kernel's failure.
#pragma once

#include <accel/detail/wire.hpp>
#include <accel/result.hpp>

#include <string>
#include <string_view>

namespace accel::detail {

/// Any fault but Fault::message and Fault::host_call_failed, whose text comes from elsewhere.
std::string fault_text(Fault fault, u64 a, u64 b);

/// Trusts nothing in the record. `thrown` is the message of a host function's exception.
Error fault_error(const FaultRecord& record, std::string_view kernel, std::string_view thrown);

} // namespace accel::detail
