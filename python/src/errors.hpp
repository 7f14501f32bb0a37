// accel's errors as Python's exceptions. Everything in this folder needs the GIL unless it says
// otherwise, and the GIL guards its state.
#pragma once

#include <accel/detail/listing.hpp>

#include <nanobind/nanobind.h>

namespace accel::python {

namespace nb = nanobind;

struct ErrorTypes {
    nb::handle error;
    nb::handle panic;
};

/// Adds Error and Panic to the module, and makes each accel::Exception one of Python's.
ErrorTypes add_errors(nb::module_& module, const std::string& package);

/// Adds a class of exceptions, which lasts until exit.
nb::handle add_error(nb::module_& module, const std::string& package, const char* name,
                     nb::handle base, const char* doc);

/// Decodes UTF-8 that may have been cut short.
nb::str to_str(std::string_view text);

/// For the names that each launch asks for.
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

[[noreturn]] void raise(nb::handle type, std::string_view message);

/// Lets other Python threads run while it lives.
class ReleasedGil {
public:
    ReleasedGil() = default;
    ReleasedGil(const ReleasedGil&) = delete;
    ReleasedGil& operator=(const ReleasedGil&) = delete;
    ~ReleasedGil();

private:
    PyThreadState* thread_ = PyEval_SaveThread();
};

/// Calls `body` while other Python threads run, and returns the value of its Result or throws.
template <class Body>
auto without_gil(const Body& body) {
    const ReleasedGil released;
    return body().value();
}

/// One argument of a launch, for errors to name.
struct Subject {
    std::string_view kernel;
    const detail::ParameterManifest& parameter;
    std::size_t position;

    /// `problem` goes on from "add: argument 1 (accel::Span<float> x) ".
    [[nodiscard]] std::string describe(std::string_view problem) const;
    [[noreturn]] void refuse(nb::handle type, std::string_view problem) const {
        raise(type, describe(problem));
    }
};

} // namespace accel::python
