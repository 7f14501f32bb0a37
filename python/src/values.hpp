#pragma once

#include "errors.hpp"

namespace accel::python {

/// Writes the bytes of a parameter that is a number or a struct, or raises what is wrong with the
/// value. A struct takes a sequence: of its numbers if they are all of one type, and else of bytes.
void write_value(nb::handle value, const Subject& subject, std::byte* to);

} // namespace accel::python
