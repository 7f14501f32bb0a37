// The runtime's own ways to fill a Message.
#pragma once

#include <accel/detail/message.hpp>

#include <cstdarg>

namespace accel::detail {

/// Sends the words that have collected to the text ring.
void send_fragment(Message& message, bool ends);

/// Puts an Item::c_format and the values that it asks for.
void put_c_format(Message& message, const char* format, std::va_list arguments);

} // namespace accel::detail
