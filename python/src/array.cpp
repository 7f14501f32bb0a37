#include "array.hpp"

namespace accel::python {

/// What is known of a type of arrays.
struct Producer {
    bool has_dlpack = false;
    const dlpack::ExchangeTable* table = nullptr;
    /// JAX's arrays must not be written to, and have no flag that says so.
    bool is_jax = false;
    /// Null unless it is a type of PyTorch's.
    nb::handle torch;
    nb::handle increment_version;
};

namespace {

using namespace nb::literals;

nb::handle loaded_module_with(nb::handle array, const char* module, const char* type) {
    const nb::handle found = PyDict_GetItemString(PyImport_GetModuleDict(), module);
    return found && nb::hasattr(found, type) && nb::isinstance(array, found.attr(type))
               ? found.inc_ref()
               : nb::handle();
}

const dlpack::ExchangeTable* table_of(nb::handle type) {
    constexpr const char* name = "dlpack_exchange_api";
    const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
    const auto* table = static_cast<const dlpack::ExchangeTable*>(
        PyCapsule_IsValid(capsule.ptr(), name) != 0 ? PyCapsule_GetPointer(capsule.ptr(), name)
                                                    : nullptr);
    while (table != nullptr && table->version.major != 1) {
        table = table->older;
    }
    return table;
}

const Producer& producer_of(nb::handle array) {
    static auto& producers = *new std::unordered_map<PyObject*, Producer>;
    const nb::handle type = array.type();
    if (const auto known = producers.find(type.ptr()); known != producers.end()) {
        return known->second;
    }
    Producer producer{nb::hasattr(type, "__dlpack__"),
                      table_of(type),
                      loaded_module_with(array, "jax", "Array").is_valid(),
                      loaded_module_with(array, "torch", "Tensor"),
                      {}};
    if (producer.torch) {
        producer.increment_version =
            nb::getattr(producer.torch.attr("autograd").attr("graph"), "increment_version")
                .release();
    }
    return producers.emplace(type.inc_ref().ptr(), producer).first->second;
}

/// Both vendors' default streams have two handles.
void* usual_handle(std::uintptr_t stream) {
    return stream <= 1 ? nullptr : reinterpret_cast<void*>(stream);
}

/// CuPy says which stream it is working on only here.
std::optional<void*> stream_in_cuda_interface(nb::handle array) {
    const nb::object interface = nb::getattr(array, "__cuda_array_interface__", nb::none());
    const nb::object stream = interface.is_none() ? nb::none() : interface.attr("get")("stream");
    return stream.is_none() ? std::nullopt
                            : std::optional(usual_handle(nb::cast<std::uintptr_t>(stream)));
}

nb::object export_capsule(nb::handle array, nb::handle stream) {
    const nb::object method = array.attr("__dlpack__");
    try {
        return method("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 2),
                      "copy"_a = false);
    } catch (const nb::python_error& error) {
        if (!error.matches(PyExc_TypeError)) {
            throw;
        }
    }
    return method("stream"_a = stream);
}

/// The capsule's contents, which the caller now has to release, or null if it has another name.
template <class Contents>
Contents* take_from(nb::handle capsule, const char* name, const char* used_name) {
    if (PyCapsule_IsValid(capsule.ptr(), name) == 0) {
        return nullptr;
    }
    void* const contents = PyCapsule_GetPointer(capsule.ptr(), name);
    PyCapsule_SetName(capsule.ptr(), used_name);
    return static_cast<Contents*>(contents);
}

template <class Contents>
std::shared_ptr<void> loan_of(Contents* contents) {
    return {contents, [](Contents* ended) {
                if (ended->release != nullptr) {
                    ended->release(ended);
                }
            }};
}

} // namespace

template <class Body>
void Array::asking_library(const Body& body) const {
    try {
        body();
    } catch (nb::python_error& error) {
        if (!error.matches(PyExc_Exception)) {
            throw;
        }
        nb::raise_from(error, PyExc_TypeError, "%s",
                       subject
                           .describe("cannot be shared through DLPack: " +
                                     std::string(nb::str(error.value()).c_str()))
                           .c_str());
    }
}

Array::Array(nb::handle object, const Subject& named)
    : subject(named), object_(object), producer_(producer_of(object)) {
    if (!producer_.has_dlpack) {
        subject.refuse(PyExc_TypeError, std::string("is of type ") + nb::inst_name(object).c_str() +
                                            ", and has to be an array with __dlpack__");
    }
    if (producer_.torch) {
        check_tensor();
    }
    if (producer_.table != nullptr) {
        borrow_from_table();
        return;
    }
    nb::object device;
    asking_library([&] { device = object.attr("__dlpack_device__")(); });
    locate({dlpack::DeviceType(nb::cast<int>(nb::int_(device[0]))), nb::cast<int>(device[1])});
    if (location.backend != Backend::cpu && !producer_.is_jax) {
        stream = stream_in_cuda_interface(object);
    }
}

/// What DLPack cannot express, and PyTorch's table does not refuse.
void Array::check_tensor() const {
    static const nb::handle requires_grad = interned("requires_grad");
    static const nb::handle is_neg = interned("is_neg");
    if (object_.attr(requires_grad).is(Py_True) &&
        producer_.torch.attr("is_grad_enabled")().is(Py_True)) {
        subject.refuse(PyExc_ValueError,
                       "requires a gradient, which a launch does not record. Launch inside an "
                       "operator or under torch.no_grad(), or pass it detached");
    }
    if (object_.attr(is_neg)().is(Py_True)) {
        subject.refuse(PyExc_ValueError, "is negated lazily: call resolve_neg() first");
    }
}

void Array::locate(dlpack::Device device) {
    using enum dlpack::DeviceType;
    is_managed = device.type == cuda_managed;
    if (device.type == cuda || is_managed) {
        location = {Backend::cuda, device.number};
    } else if (device.type == rocm) {
        location = {Backend::hip, device.number};
    } else if (device.type != cpu && device.type != cuda_pinned && device.type != rocm_pinned) {
        subject.refuse(PyExc_ValueError, "is on a device that accel lacks: DLPack's type " +
                                             std::to_string(static_cast<int>(device.type)));
    }
}

void Array::borrow_from_table() {
    const dlpack::ExchangeTable& table = *producer_.table;
    const auto check = [&](int status) {
        if (status != 0) {
            asking_library([] { throw nb::python_error(); });
        }
    };
    dlpack::Tensor tensor{};
    // PyTorch has no read-only tensors, so it needs no flags.
    if (producer_.torch && table.borrow_array != nullptr) {
        check(table.borrow_array(object_.ptr(), &tensor));
        describe(tensor);
    } else {
        dlpack::Export* exported = nullptr;
        check(table.export_array(object_.ptr(), &exported));
        adopt(exported);
        tensor = exported->tensor;
    }
    locate(tensor.device);
    if (location.backend != Backend::cpu) {
        void* current = nullptr;
        check(table.current_stream(tensor.device.type, tensor.device.number, &current));
        stream = usual_handle(reinterpret_cast<std::uintptr_t>(current));
    }
}

void Array::borrow(std::optional<void*> waiter) {
    if (producer_.table == nullptr || (stream && waiter && stream != waiter)) {
        borrow_from_capsule(stream_argument(waiter));
    }
    if (producer_.torch && type.code == dlpack::Code::complex &&
        object_.attr("is_conj")().is(Py_True)) {
        subject.refuse(PyExc_ValueError, "is conjugated lazily: call resolve_conj() first");
    }
    is_read_only |= producer_.is_jax;
}

nb::object Array::stream_argument(std::optional<void*> waiter) const {
    // JAX takes -1 for a handle, and for None it waits on the host.
    if (location.backend == Backend::cpu || (!waiter && producer_.is_jax)) {
        return nb::none();
    }
    // DLPack's numbers for the default stream differ between the vendors.
    const bool is_cuda_default = waiter == nullptr && location.backend == Backend::cuda;
    return nb::int_(!waiter ? -1 : is_cuda_default ? 1 : reinterpret_cast<std::intptr_t>(*waiter));
}

void Array::borrow_from_capsule(nb::handle stream_number) {
    nb::object capsule;
    asking_library([&] {
        capsule = export_capsule(producer_.torch ? object_.attr("detach")() : nb::borrow(object_),
                                 stream_number);
    });
    if (auto* const exported =
            take_from<dlpack::Export>(capsule, "dltensor_versioned", "used_dltensor_versioned")) {
        adopt(exported);
    } else if (auto* const old =
                   take_from<dlpack::OldExport>(capsule, "dltensor", "used_dltensor")) {
        loan_ = loan_of(old);
        describe(old->tensor);
    } else {
        subject.refuse(PyExc_TypeError, "has a __dlpack__ that returns no DLPack capsule");
    }
}

void Array::adopt(dlpack::Export* exported) {
    loan_ = loan_of(exported);
    if (exported->version.major != 1) {
        subject.refuse(PyExc_TypeError, "uses version " + std::to_string(exported->version.major) +
                                            " of DLPack, and accel knows version 1");
    }
    if ((exported->flags & dlpack::is_copied) != 0) {
        subject.refuse(PyExc_ValueError, "was copied by its library, and cannot be used in place");
    }
    is_read_only = (exported->flags & dlpack::is_read_only) != 0;
    describe(exported->tensor);
}

void Array::describe(const dlpack::Tensor& tensor) {
    if (tensor.rank < 0 || tensor.rank > max_rank) {
        subject.refuse(PyExc_ValueError, "has " + std::to_string(tensor.rank) +
                                             " axes, over the limit of " +
                                             std::to_string(max_rank));
    }
    data = tensor.data != nullptr ? static_cast<std::byte*>(tensor.data) + tensor.byte_offset
                                  : nullptr;
    type = tensor.type;
    rank = tensor.rank;
    std::int64_t packed = 1;
    for (auto axis = static_cast<std::size_t>(rank); axis-- > 0; packed *= shape[axis]) {
        shape[axis] = tensor.shape[axis];
        strides[axis] = tensor.strides != nullptr ? tensor.strides[axis] : packed;
    }
}

bool Array::has_lasting_stream() const {
    if (!producer_.torch) {
        return false;
    }
    // Those of PyTorch's own pool have small numbers, and an ExternalStream has its address.
    const nb::object current = producer_.torch.attr("cuda").attr("current_stream")(location.number);
    return nb::cast<std::size_t>(current.attr("stream_id")) < 4096;
}

void Array::note_write() const {
    // Autograd can then tell that a tensor which it has saved is no longer the same.
    if (producer_.torch) {
        producer_.increment_version(object_);
    }
}

std::string name_of(dlpack::DataType type) {
    constexpr std::array stems{"int", "uint", "float", "handle", "bfloat", "complex"};
    const auto code = static_cast<std::size_t>(type.code);
    const std::string name = type.code == dlpack::Code::boolean ? "bool"
                             : code < stems.size() ? stems[code] + std::to_string(type.bits)
                                                   : "DLPack's type " + std::to_string(code);
    return type.lanes == 1 ? name : name + "x" + std::to_string(type.lanes);
}

} // namespace accel::python
