#include "bindings.hpp"

#include "devices.hpp"
#include "launch.hpp"

namespace accel::python {
namespace {

struct KernelObject {
    std::shared_ptr<NamedKernel> kernel;
};

struct SizedKernel {
    std::shared_ptr<NamedKernel> kernel;
    detail::LaunchSize size;
};

} // namespace

ErrorTypes add_common(nb::module_& module, const std::string& package) {
    nb::set_leak_warnings(false);
    nb::class_<SizedKernel>(module, "SizedKernel", "A kernel and its size. A call launches it.")
        .def("__call__",
             [](const SizedKernel& self, const nb::args& arguments) {
                 launch(*self.kernel, self.size, arguments);
             })
        .attr("__module__") = to_str(package);

    nb::class_<KernelObject> kernel(module, "Kernel", "Launch it as kernel[size](arguments).");
    kernel
        .def(
            "__getitem__",
            [](const KernelObject& self, nb::handle size) {
                return SizedKernel{self.kernel, size_from(size)};
            },
            nb::arg().none())
        .def("__call__",
             [](const KernelObject& self, const nb::args&) {
                 raise(PyExc_TypeError, "give the launch's size first, as in " +
                                            self.kernel->name() + "[threads](...)");
             })
        .def("__repr__", [](const KernelObject& self) {
            return to_str("<kernel " + signatures_of(self.kernel->first()) + ">");
        });
    kernel.attr("__module__") = to_str(package);
    // With __getitem__ alone, it would look like a sequence that never ends.
    kernel.attr("__iter__") = nb::none();

    add_waiting(module);
    return add_errors(module, package);
}

nb::object kernel_of(nb::handle owner, const std::shared_ptr<Code>& code, const nb::str& name,
                     nb::handle missing) {
    nb::object kernel =
        nb::cast(KernelObject{std::make_shared<NamedKernel>(code, name.c_str(), missing)});
    return owner.attr("__dict__").attr("setdefault")(name, kernel);
}

void add_built_in_kernels(nb::module_& module,
                          std::initializer_list<const detail::KernelFile*> files) {
    add_common(module, nb::str(module.attr("__name__")).c_str());
    const Code::Kernels kernels = kernels_in(files);
    const auto code = std::make_shared<Code>(
        "", kernels, [kernels](const DeviceInfo&) { return Code::Kernels(kernels); });
    module.def("__getattr__", [owner = nb::handle(module), code](const nb::str& name) {
        return kernel_of(owner, code, name);
    });
}

} // namespace accel::python
