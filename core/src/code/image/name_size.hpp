// What demangling a symbol would cost.
#pragma once

#include <optional>
#include <string_view>

namespace accel::detail::image {

/// A mangled name refers back to its own parts, so a short one can stand for terabytes of text, and
/// the demangler cannot be stopped. This gives the symbol's length with every such reference
/// written out, or more, in linear time. It gives nothing for a symbol that is malformed, or that
/// uses one of the rare parts of the Itanium C++ ABI's grammar.
std::optional<double> expanded_size(std::string_view symbol);

} // namespace accel::detail::image
