#include <accel/result.hpp>

#include <stdexcept>

namespace accel {

struct Error::Data {
    ErrorKind kind;
    int vendor_code;
    std::string message;
};

Error::Error(ErrorKind kind, std::string message, int vendor_code)
    : data_(std::make_shared<const Data>(Data{kind, vendor_code, std::move(message)})) {}

ErrorKind Error::kind() const noexcept { return data_ ? data_->kind : ErrorKind::invalid_argument; }

const std::string& Error::message() const noexcept {
    static const std::string none;
    return data_ ? data_->message : none;
}

int Error::vendor_code() const noexcept { return data_ ? data_->vendor_code : 0; }

const char* Exception::what() const noexcept { return error_.message().c_str(); }

namespace detail {

void throw_error(const Error& error) { throw Exception(error); }

void throw_missing_error() { throw std::logic_error("error() of a Result that holds a value"); }

} // namespace detail
} // namespace accel
