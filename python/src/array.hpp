#pragma once

#include "devices.hpp"
#include "dlpack.hpp"

#include <array>

namespace accel::python {

struct Producer;

/// An argument's memory, borrowed through DLPack for one launch.
class Array {
public:
    static constexpr int max_rank = 8;

    /// Learns where the array lies, and on what stream its library works.
    Array(nb::handle object, const Subject& named);
    /// Fills in the rest. On a GPU, `waiter` is made to wait for the array's pending work. There is
    /// none in a capture, which can wait for nothing outside itself.
    void borrow(std::optional<void*> waiter);
    /// Whether its library never destroys `stream`. This is slow.
    [[nodiscard]] bool has_lasting_stream() const;
    /// Tells its library that a kernel writes to it.
    void note_write() const;

    const Subject subject;
    Location location;
    /// The host can write to it too.
    bool is_managed = false;
    /// Null is the default stream. Nothing if the library does not say.
    std::optional<void*> stream;

    std::byte* data = nullptr;
    dlpack::DataType type{};
    int rank = 0;
    std::array<std::int64_t, max_rank> shape{};
    std::array<std::int64_t, max_rank> strides{};
    bool is_read_only = false;

private:
    void locate(dlpack::Device device);
    void check_tensor() const;
    void borrow_from_table();
    [[nodiscard]] nb::object stream_argument(std::optional<void*> waiter) const;
    void borrow_from_capsule(nb::handle stream_number);
    void adopt(dlpack::Export* exported);
    void describe(const dlpack::Tensor& tensor);
    template <class Body>
    void asking_library(const Body& body) const;

    nb::handle object_;
    const Producer& producer_;
    std::shared_ptr<void> loan_;
};

/// "float32".
std::string name_of(dlpack::DataType type);

} // namespace accel::python
