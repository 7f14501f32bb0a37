#include "launch.hpp"

#include "spans.hpp"
#include "text.hpp"
#include "values.hpp"

#include <accel/detail/borrowed.hpp>

namespace accel::python {
namespace {

using detail::ListedKernel;

std::int64_t count_from(nb::handle value) {
    const Py_ssize_t count = PyNumber_AsSsize_t(value.ptr(), PyExc_OverflowError);
    if (count == -1 && PyErr_Occurred() != nullptr) {
        throw nb::python_error();
    }
    return count;
}

template <class Axes>
Axes axes_from(nb::handle value) {
    if (!nb::isinstance<nb::tuple>(value)) {
        return Axes(count_from(value));
    }
    const auto axes = nb::borrow<nb::tuple>(value);
    if (axes.empty() || axes.size() > 3) {
        raise(PyExc_ValueError, "a grid or a block has one to three axes");
    }
    const auto along = [&](std::size_t axis) {
        return axis < axes.size() ? count_from(axes[axis]) : 1;
    };
    return Axes(along(0), along(1), along(2));
}

/// One call of a kernel.
class Launch {
public:
    Launch(NamedKernel& kernel, const nb::args& arguments)
        : kernel_(kernel), arguments_(arguments) {
        find_arrays();
        OpenDevice& open = OpenDevice::at(choose_device());
        device_ = &open.device;
        choose_stream(open);
        chosen_ = &choose_instance(kernel.for_device(device_->info()));
    }

    void run(const detail::LaunchSize& size) {
        const std::vector<std::byte> pack = write_arguments();
        // So that the host's writes to it count in the choice of a variant.
        std::vector<detail::RawAddress> managed;
        for (const Array& array : arrays_) {
            if (array.is_managed && array.data != nullptr) {
                managed.push_back({array.data, 0, detail::RawAddress::Kind::opaque});
            }
        }
        raise_earlier_failure();
        for (const Array& array : arrays_) {
            if (!chosen_->parameters[array.subject.position].is_const) {
                array.note_write();
            }
        }

        detail::BufferUse room_for_core;
        detail::Bindings bindings{&room_for_core, nullptr, managed.data(), nullptr};
        bindings.address_count = static_cast<std::uint32_t>(managed.size());
        const auto submit = [&]() -> Result<> {
            ACCEL_TRY(
                detail::launch({device_, stream_}, *chosen_->record, size, pack.data(), bindings));
            return has_to_wait_ ? stream_->wait() : success();
        };
        if (stream_ == nullptr || has_to_wait_) {
            finish(submit);
        } else {
            without_gil(submit);
        }
    }

private:
    void raise_earlier_failure() const {
        if (stream_ == nullptr || !detail::has_failure(*stream_) || !detail::can_wait(*stream_)) {
            return;
        }
        finish([&]() -> Result<> {
            const Result<> waited = stream_->wait();
            return waited ? waited
                          : Error(waited.error().kind(),
                                  kernel_.name() + " was not launched, after an earlier failure: " +
                                      waited.error().message());
        });
    }

    [[nodiscard]] Subject subject_at(const ListedKernel& instance, std::size_t position) const {
        return {kernel_.name(), instance.parameters[position], position};
    }

    [[nodiscard]] bool has_count(const ListedKernel* instance) const {
        return instance->parameters.size() == arguments_.size();
    }

    /// None is a null pointer.
    [[nodiscard]] bool is_null(const Subject& subject) const {
        return subject.parameter.kind == detail::ParameterKind::pointer &&
               arguments_[subject.position].is_none();
    }

    void find_arrays() {
        const NamedKernel::Instances& all = kernel_.first();
        const auto instance =
            std::ranges::find_if(all, [&](const auto* each) { return has_count(each); });
        if (instance == all.end()) {
            raise(PyExc_TypeError, kernel_.name() + " is given " +
                                       std::to_string(arguments_.size()) +
                                       (arguments_.size() == 1 ? " argument" : " arguments") +
                                       ", and takes these: " + signatures_of(all));
        }
        arrays_.reserve(arguments_.size());
        for (std::size_t position = 0; position < arguments_.size(); ++position) {
            const Subject subject = subject_at(**instance, position);
            if (subject.parameter.leads_to_elements() && !is_null(subject)) {
                arrays_.emplace_back(arguments_[position], subject);
            }
        }
    }

    [[nodiscard]] std::optional<Location> choose_device() const {
        for (const Array& array : arrays_) {
            if (const Array& first = arrays_.front(); array.location != first.location) {
                array.subject.refuse(PyExc_ValueError,
                                     "is on " + array.location.id() + ", and argument " +
                                         std::to_string(first.subject.position + 1) + " is on " +
                                         first.location.id());
            }
        }
        return arrays_.empty() ? std::nullopt : std::optional(arrays_.front().location);
    }

    /// It is that of the first array that has one. Nothing orders another stream's later work after
    /// the launch, so an array of such a stream makes the call wait.
    void choose_stream(OpenDevice& open) {
        const auto first = std::ranges::find_if(
            arrays_, [](const Array& array) { return array.stream.has_value(); });
        void* const handle = first != arrays_.end() ? *first->stream : nullptr;
        if (!arrays_.empty() && arrays_.front().location.backend != Backend::cpu) {
            stream_ = open.find_stream(handle);
            if (stream_ == nullptr) {
                stream_ = &open.borrow_stream(handle);
                if (handle != nullptr && first->has_lasting_stream()) {
                    detail::note_lasting(*stream_);
                }
            }
        }
        const bool is_mixed =
            stream_ != nullptr && std::ranges::any_of(arrays_, [&](const Array& array) {
                return array.stream != handle;
            });
        has_to_wait_ = is_mixed && detail::can_wait(*stream_);
        for (Array& array : arrays_) {
            array.borrow(is_mixed && !has_to_wait_ ? std::nullopt : std::optional(handle));
        }
    }

    /// It goes by the arrays' element types.
    [[nodiscard]] const ListedKernel& choose_instance(const NamedKernel::Instances& all) const {
        const auto fits = [&](const ListedKernel* instance) {
            return has_count(instance) && std::ranges::all_of(arrays_, [&](const Array& array) {
                       const auto& parameter = instance->parameters[array.subject.position];
                       return parameter.leads_to_elements() &&
                              (all.size() == 1 || has_element_type(array, parameter));
                   });
        };
        const auto count = std::ranges::count_if(all, fits);
        if (count == 1) [[likely]] {
            return **std::ranges::find_if(all, fits);
        }
        std::string given;
        for (const Array& array : arrays_) {
            given += (given.empty() ? " (" : ", ") + array.subject.parameter.name + " of " +
                     name_of(array.type);
        }
        raise(PyExc_TypeError, (count == 0 ? "no" : "more than one") +
                                   (" kernel named " + kernel_.name()) + " takes these arguments" +
                                   given + (given.empty() ? "" : ")") +
                                   (count == 0 ? ". There are:\n" : ". Give one's whole name:\n") +
                                   signatures_of(all));
    }

    [[nodiscard]] std::vector<std::byte> write_arguments() const {
        std::vector<std::byte> pack(chosen_->record->cpu.argument_bytes);
        auto array = arrays_.begin();
        for (std::size_t position = 0; position < arguments_.size(); ++position) {
            const Subject subject = subject_at(*chosen_, position);
            std::byte* const to = pack.data() + subject.parameter.offset;
            if (array != arrays_.end() && array->subject.position == position) {
                write_array(*array++, subject, to);
            } else if (!is_null(subject)) {
                write_value(arguments_[position], subject, to);
            }
        }
        return pack;
    }

    NamedKernel& kernel_;
    const nb::args& arguments_;
    std::vector<Array> arrays_;
    const Device* device_ = nullptr;
    /// Null if the launch waits in any case.
    const Stream* stream_ = nullptr;
    bool has_to_wait_ = false;
    const ListedKernel* chosen_ = nullptr;
};

} // namespace

detail::LaunchSize size_from(nb::handle subscript) {
    if (!nb::isinstance<nb::tuple>(subscript)) {
        return Threads(count_from(subscript));
    }
    const auto parts = nb::borrow<nb::tuple>(subscript);
    if (parts.size() != 2 && parts.size() != 3) {
        raise(PyExc_TypeError,
              "a launch's size is [threads], [grid, block] or [grid, block, shared_bytes]");
    }
    return Shape{axes_from<Grid>(parts[0]), axes_from<Block>(parts[1]),
                 parts.size() == 3 ? static_cast<std::size_t>(count_from(parts[2])) : 0};
}

void launch(NamedKernel& kernel, const detail::LaunchSize& size, const nb::args& arguments) {
    Launch(kernel, arguments).run(size);
}

} // namespace accel::python
