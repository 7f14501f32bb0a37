// What the tests of who learns of a failure share.
#pragma once

#include "support.hpp"

#include "kernels/services.hpp"

namespace conformance {

/// Launches a kernel that may write `target`, leaves it as it was, and panics with the number.
inline Result<> spoil(const Stream& stream, int number, const View<int>& target = {}) {
    return launch<kernels::fail_at>(stream, Threads{1}, 0, kernels::Failure::panic, number, target);
}

/// Expects the panic of spoil().
template <class T>
void told(const Result<T>& result, int number, Place place = Place::here()) {
    refused(result, ErrorKind::panic, {"bad " + std::to_string(number) + " and"}, place);
}

template <class T>
Result<> without_value(const Result<T>& result) {
    return result ? Result<>(success()) : result.error();
}

inline Result<> wait_on_device() { return device().wait(); }

} // namespace conformance
