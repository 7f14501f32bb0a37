// Errors, and the Result that every fallible host call returns.
#pragma once

#include <boost/outcome/basic_result.hpp>

#include <exception>
#include <iosfwd>
#include <memory>
#include <string>
#include <utility>

namespace accel {

/// What went wrong, in terms that are the same on every backend.
enum class ErrorKind {
    invalid_argument, ///< The call cannot work as written: a length, shape, name or signature.
    no_device,        ///< The device that was asked for is not there.
    unsupported,      ///< The backend cannot do this; see DeviceInfo::capabilities.
    out_of_memory,    ///< An allocation by the host failed.
    invalid_image,    ///< Code is damaged, does not compile, or does not fit the device.
    panic,            ///< A kernel failed. The device stays usable.
    callback,         ///< A host function, stream callback or print sink threw.
    device_lost,      ///< A hardware fault. The device cannot be used again in this process.
    io,               ///< A file or the standard output could not be read or written.
    driver,           ///< Any other failure of the vendor's driver.
};

/// A failure. Cheap to copy.
class Error {
public:
    Error() = default;
    Error(ErrorKind kind, std::string message, int vendor_code = 0);

    [[nodiscard]] ErrorKind kind() const noexcept;
    /// What failed, on which device, and what to do about it.
    [[nodiscard]] const std::string& message() const noexcept;
    /// The CUresult or hipError_t behind the failure, or 0.
    [[nodiscard]] int vendor_code() const noexcept;

    /// Writes the message.
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                        const Error& error) {
        return out << error.message();
    }

private:
    struct Data;
    std::shared_ptr<const Data> data_;
};

/// Thrown by `value()` on a Result that holds an error.
class Exception : public std::exception {
public:
    explicit Exception(Error error) noexcept : error_(std::move(error)) {}

    [[nodiscard]] const char* what() const noexcept override;
    [[nodiscard]] const Error& error() const noexcept { return error_; }

private:
    Error error_;
};

namespace detail {

[[noreturn]] void throw_error(const Error& error);
[[noreturn]] void throw_missing_error();

struct ThrowPolicy : BOOST_OUTCOME_V2_NAMESPACE::policy::base {
    template <class Impl>
    static constexpr void wide_value_check(Impl&& self) {
        if (!_has_value(self)) {
            throw_error(_error(self));
        }
    }
    template <class Impl>
    static constexpr void wide_error_check(Impl&& self) {
        if (!_has_error(self)) {
            throw_missing_error();
        }
    }
};

template <class T>
using OutcomeResult = BOOST_OUTCOME_V2_NAMESPACE::basic_result<T, Error, ThrowPolicy>;

} // namespace detail

/// A value or an Error: Boost.Outcome's result. Test it as a bool, pass it on with ACCEL_TRY, or
/// call `value()`, which throws accel::Exception on an error.
template <class T = void>
class [[nodiscard]] Result : public detail::OutcomeResult<T> {
    using Base = detail::OutcomeResult<T>;

public:
    using Base::Base;
    constexpr Result(Base outcome) : Base(std::move(outcome)) {}

    // A temporary gives up its contents, where Outcome's would refer to them. They then outlive it,
    // as in `for (int x : buffer.download().value())`.
    constexpr decltype(auto) value() & { return Base::value(); }
    constexpr decltype(auto) value() const& { return Base::value(); }
    constexpr T value() && { return static_cast<Base&&>(*this).value(); }

    constexpr Error& error() & { return Base::error(); }
    constexpr const Error& error() const& { return Base::error(); }
    Error error() && { return Base::error(); }
};

/// `return accel::success();` ends a function that returns Result<void>.
using BOOST_OUTCOME_V2_NAMESPACE::success;

} // namespace accel

/// `ACCEL_TRY(call())` returns the error of a Result from the enclosing function.
/// `ACCEL_TRY(auto x, call())` also binds the value.
#define ACCEL_TRY(first, ...)                                                                      \
    ACCEL_DETAIL_TRY##__VA_OPT__(_BIND)(ACCEL_DETAIL_TRY_NAME(__COUNTER__),                        \
                                        first __VA_OPT__(, ) __VA_ARGS__)

#define ACCEL_DETAIL_TRY_NAME(n) ACCEL_DETAIL_TRY_PASTE(n)
#define ACCEL_DETAIL_TRY_PASTE(n) accel_result_##n
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
#define ACCEL_DETAIL_TRY(name, ...)                                                                \
    do {                                                                                           \
        if (auto&& name = (__VA_ARGS__); !name) {                                                  \
            return name.assume_error();                                                            \
        }                                                                                          \
    } while (false)
#define ACCEL_DETAIL_TRY_BIND(name, declaration, ...)                                              \
    auto name = (__VA_ARGS__);                                                                     \
    if (!name) {                                                                                   \
        return name.assume_error();                                                                \
    }                                                                                              \
    declaration = std::move(name).assume_value()
// NOLINTEND(bugprone-macro-parentheses)
