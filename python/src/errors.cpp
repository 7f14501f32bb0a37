#include "errors.hpp"

#include <unistd.h>

namespace accel::python {
namespace {

ErrorTypes error_types;

nb::handle type_for(ErrorKind kind) {
    switch (kind) {
    case ErrorKind::panic:
        return error_types.panic;
    case ErrorKind::invalid_argument:
        return PyExc_ValueError;
    case ErrorKind::out_of_memory:
        return PyExc_MemoryError;
    case ErrorKind::io:
        return PyExc_OSError;
    default:
        return error_types.error;
    }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Exception& exception) {
        PyErr_SetObject(type_for(exception.error().kind()).ptr(), to_str(exception.what()).ptr());
    }
}

} // namespace

nb::handle add_error(nb::module_& module, const std::string& package, const char* name,
                     nb::handle base, const char* doc) {
    const nb::handle type =
        PyErr_NewExceptionWithDoc((package + "." + name).c_str(), doc, base.ptr(), nullptr);
    if (!type) {
        throw nb::python_error();
    }
    module.attr(name) = type;
    return type;
}

ErrorTypes add_errors(nb::module_& module, const std::string& package) {
    error_types.error = add_error(module, package, "Error", PyExc_RuntimeError,
                                  "A device or a compiler could not do what was asked.");
    error_types.panic = add_error(module, package, "Panic", error_types.error,
                                  "A kernel has failed. The device stays usable.");
    nb::register_exception_translator(translate);
    return error_types;
}

ReleasedGil::~ReleasedGil() {
    try {
        PyEval_RestoreThread(thread_);
    } catch (...) {
        // An interpreter that is ending unwinds its daemon threads from there, which would abort
        // the process. Python 3.14 parks them in this way itself.
        for (;;) {
            ::pause();
        }
    }
}

nb::str to_str(std::string_view text) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows
    PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
    if (decoded == nullptr) {
        throw nb::python_error();
    }
    return nb::steal<nb::str>(decoded);
}

void raise(nb::handle type, std::string_view message) {
    PyErr_SetObject(type.ptr(), to_str(message).ptr());
    throw nb::python_error();
}

std::string Subject::describe(std::string_view problem) const {
    return std::string(kernel) + ": argument " + std::to_string(position + 1) + " (" +
           parameter.declaration() + ") " + std::string(problem);
}

} // namespace accel::python
