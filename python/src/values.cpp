#include "values.hpp"

#include <cmath>
#include <cstring>

namespace accel::python {
namespace {

using detail::NumberKind;

class NumberWriter {
public:
    NumberWriter(nb::handle value, const Subject& subject, std::byte* to)
        : value_(value), subject_(subject), bytes_(subject.parameter.number_bytes), to_(to) {}

    void write() const {
        static const nb::handle length = interned("__len__");
        // Reading an array of one element would wait for its device.
        if (PyObject_HasAttr(value_.type().ptr(), length.ptr()) != 0 ||
            bytes_ > (subject_.parameter.number == NumberKind::complex ? 16 : 8)) {
            refuse_type("a number of at most 64 bits");
        }
        switch (subject_.parameter.number) {
        case NumberKind::none:
        case NumberKind::unsigned_integer:
            return write_integer(0, ~std::uint64_t{0} >> (64 - 8 * bytes_));
        case NumberKind::signed_integer:
            return write_integer(INT64_MIN >> (64 - 8 * bytes_), INT64_MAX >> (64 - 8 * bytes_));
        case NumberKind::boolean:
            return write_boolean();
        case NumberKind::bfloat:
            return write_real<BFloat16>(real(), to_);
        case NumberKind::floating:
            return write_floating(real(), bytes_, to_);
        case NumberKind::complex:
            return write_complex();
        }
    }

private:
    [[noreturn]] void refuse_type(const char* wanted) const {
        PyErr_Clear();
        subject_.refuse(PyExc_TypeError, std::string("is of type ") +
                                             nb::inst_name(value_).c_str() + ", and has to be " +
                                             wanted);
    }

    [[noreturn]] void refuse_value(const std::string& range) const {
        PyErr_Clear();
        subject_.refuse(PyExc_OverflowError,
                        std::string("is ") + nb::str(value_).c_str() + ", which is " + range);
    }

    void write_integer(std::int64_t lowest, std::uint64_t highest) const {
        const nb::object index = nb::steal(PyNumber_Index(value_.ptr()));
        if (!index) {
            refuse_type("an integer");
        }
        int overflow = 0;
        const std::int64_t number = PyLong_AsLongLongAndOverflow(index.ptr(), &overflow);
        const std::uint64_t bits = overflow > 0 ? PyLong_AsUnsignedLongLong(index.ptr())
                                                : static_cast<std::uint64_t>(number);
        const bool fits = overflow == 0 && number < 0
                              ? number >= lowest
                              : overflow >= 0 && PyErr_Occurred() == nullptr && bits <= highest;
        if (!fits) {
            refuse_value("not in " + std::to_string(lowest) + " to " + std::to_string(highest));
        }
        static_assert(std::endian::native == std::endian::little);
        std::memcpy(to_, &bits, bytes_);
    }

    void check_conversion(const char* wanted) const {
        if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_OverflowError) != 0) {
            refuse_value("too large");
        } else if (PyErr_Occurred() != nullptr) {
            refuse_type(wanted);
        }
    }

    [[nodiscard]] double real() const {
        const double number = PyFloat_AsDouble(value_.ptr());
        check_conversion("a real number");
        return number;
    }

    void write_boolean() const {
        const double number = real();
        if (number != 0 && number != 1) {
            refuse_value("neither true nor false");
        }
        *to_ = std::byte{number == 1};
    }

    template <class T>
    void write_real(double number, std::byte* to) const {
        const auto rounded = static_cast<T>(number);
        if (std::isinf(+rounded) && !std::isinf(number)) {
            refuse_value("too large");
        }
        std::memcpy(to, &rounded, sizeof rounded);
    }

    void write_floating(double number, std::size_t bytes, std::byte* to) const {
        bytes == 2   ? write_real<Half>(number, to)
        : bytes == 4 ? write_real<float>(number, to)
                     : write_real<double>(number, to);
    }

    void write_complex() const {
        const Py_complex number = PyComplex_AsCComplex(value_.ptr());
        check_conversion("a number");
        write_floating(number.real, bytes_ / 2, to_);
        write_floating(number.imag, bytes_ / 2, to_ + bytes_ / 2);
    }

    nb::handle value_;
    const Subject& subject_;
    std::size_t bytes_;
    std::byte* to_;
};

} // namespace

void write_value(nb::handle value, const Subject& subject, std::byte* to) {
    const detail::ParameterManifest& parameter = subject.parameter;
    if (parameter.kind != detail::ParameterKind::value) {
        subject.refuse(PyExc_TypeError, "cannot be given from Python");
    }
    const std::size_t count = parameter.bytes / parameter.number_bytes;
    if (count == 1 && parameter.number != NumberKind::none) {
        return NumberWriter(value, subject, to).write();
    }
    const bool has_bytes = parameter.number == NumberKind::none;
    const bool is_sequence =
        has_bytes ? nb::isinstance<nb::bytes>(value)
                  : nb::isinstance<nb::tuple>(value) || nb::isinstance<nb::list>(value);
    const nb::tuple items = is_sequence ? nb::tuple(value) : nb::tuple();
    if (!is_sequence || items.size() != count) {
        subject.refuse(PyExc_TypeError, has_bytes ? "has to be " + std::to_string(count) + " bytes"
                                                  : "has to be a tuple or a list of " +
                                                        std::to_string(count) + " numbers");
    }
    for (const nb::handle item : items) {
        NumberWriter(item, subject, to).write();
        to += parameter.number_bytes;
    }
}

} // namespace accel::python
