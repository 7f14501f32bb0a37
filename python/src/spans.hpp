// Turning an array into a span or a pointer.
#pragma once

#include "array.hpp"

namespace accel::python {

[[nodiscard]] bool has_element_type(const Array& array, const detail::ParameterManifest& parameter);

/// Writes the parameter's bytes, or raises what is wrong with the array.
void write_array(const Array& array, const Subject& subject, std::byte* to);

} // namespace accel::python
