// accel._accel: the part of the package that compiles. accel/__init__.py gives it its signature.
#include "bindings.hpp"

#include <accel/jit.hpp>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace accel::python {
namespace {

nb::handle compile_error;

struct CompiledModule {
    std::shared_ptr<Code> code;
};

/// What accel.compile was given. Its paths are absolute.
struct Request {
    std::string home;
    bool is_file;
    std::string source;
    jit::Options options;

    [[nodiscard]] detail::Compiled compile(const DeviceInfo& device) const {
        try {
            return without_gil([&] {
                return detail::compile_kernels(device,
                                               detail::jit_request(is_file, source, options, home));
            });
        } catch (const Exception& exception) {
            if (exception.error().kind() != ErrorKind::invalid_image) {
                throw;
            }
            raise(compile_error, exception.what());
        }
    }
};

/// It opens no device unless ACCEL_DEVICE names one, since a GPU's context takes time and memory.
Result<DeviceInfo> likely_device() {
    if (const char* const name = std::getenv("ACCEL_DEVICE"); name == nullptr || *name == '\0') {
        if (const std::vector<DeviceInfo> devices = Device::list(); !devices.empty()) {
            return devices.front();
        }
    }
    ACCEL_TRY(const Device device, Device::open());
    return device.info();
}

CompiledModule compile(const Request& request) {
    const DeviceInfo device = without_gil(likely_device);
    const detail::Compiled first = request.compile(device);
    const auto compile_later = [request, first](const DeviceInfo& other) {
        if (!detail::is_current(first)) {
            raise(compile_error,
                  "the kernels cannot be compiled for " + other.id +
                      ", because their files have changed: call accel.compile again");
        }
        const detail::KernelFile* const file = request.compile(other).file;
        return kernels_in({&file, 1});
    };
    return {
        std::make_shared<Code>(device.architecture, kernels_in({&first.file, 1}), compile_later)};
}

void add_package(nb::module_& module) {
    const ErrorTypes errors = add_common(module, "accel");
    compile_error = add_error(module, "accel", "CompileError", errors.error,
                              "Kernels do not compile. It has the compiler's message.");

    using Self = nb::pointer_and_handle<CompiledModule>;
    nb::class_<CompiledModule> type(
        module, "Module", nb::dynamic_attr(),
        "Compiled kernels, each an attribute or an item with its name.");
    type.def("__getattr__",
             [](Self self, const nb::str& name) { return kernel_of(self.h, self.p->code, name); })
        .def("__getitem__",
             [](Self self, const nb::str& name) {
                 const nb::object known = self.h.attr("__dict__").attr("get")(name);
                 return !known.is_none() ? known
                                         : kernel_of(self.h, self.p->code, name, PyExc_KeyError);
             })
        .def("__iter__", [](const CompiledModule& self) {
            nb::list names;
            for (const detail::ListedKernel& kernel : self.code->first()) {
                names.append(to_str(kernel.name));
            }
            return nb::iter(names);
        });
    type.attr("__module__") = "accel";

    using Strings = std::vector<std::string>;
    module.def("compile", [](std::string home, bool is_file, std::string source,
                             Strings definitions, Strings include_dirs, Strings kernels,
                             bool fast_math) {
        return compile(
            {std::move(home),
             is_file,
             std::move(source),
             {std::move(definitions), std::move(include_dirs), std::move(kernels), fast_math}});
    });
}

} // namespace
} // namespace accel::python

NB_MODULE(_accel, module) { accel::python::add_package(module); }
