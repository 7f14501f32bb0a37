#include "code/image/amd_metadata.hpp"

#define MSGPACK_NO_BOOST
#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>

#include <algorithm>
#include <initializer_list>
#include <limits>

namespace accel::detail::image {
namespace {

/// Takes values as they stream past. No tree is built, so a false length allocates nothing.
class Visitor : public msgpack::null_visitor {
public:
    explicit Visitor(AmdMetadata& metadata) : metadata_(metadata) {}

    bool start_array(std::uint32_t /*size*/) { return descend(item); }
    bool start_map(std::uint32_t /*size*/) { return descend({}); }

    bool end_array() {
        path_.pop_back();
        return true;
    }

    bool end_map() {
        path_.pop_back();
        if (at({kernels, item, arguments, item})) {
            end_argument();
        } else if (at({kernels, item})) {
            end_kernel();
        }
        return true;
    }

    bool start_map_key() {
        path_.back() = {};
        in_key_ = true;
        return true;
    }

    bool end_map_key() {
        in_key_ = false;
        return true;
    }

    bool visit_str(const char* data, std::uint32_t size) {
        const std::string_view text(data, size);
        if (in_key_) {
            path_.back() = text;
        } else if (at({"amdhsa.target"})) {
            metadata_.target = text;
        } else if (at({kernels, item, ".name"})) {
            kernel_.signature.symbol = text;
        } else if (at({kernels, item, ".symbol"})) {
            kernel_.descriptor = text;
        } else if (at({kernels, item, arguments, item, ".value_kind"})) {
            argument_.kind = text;
        }
        return true;
    }

    bool visit_positive_integer(std::uint64_t value) {
        if (at({kernels, item, ".kernarg_segment_size"})) {
            segment_.size = narrow(value);
        } else if (at({kernels, item, ".vgpr_count"})) {
            kernel_.signature.registers = static_cast<std::uint32_t>(value);
        } else if (at({kernels, item, arguments, item, ".offset"})) {
            argument_.offset = narrow(value);
        } else if (at({kernels, item, arguments, item, ".size"})) {
            argument_.size = narrow(value);
        } else if (at({kernels, item, ".reqd_workgroup_size", item}) && axis_ < 3) {
            kernel_.signature.required_block.at(axis_++) = required_extent(value);
        }
        return true;
    }

private:
    static constexpr std::string_view kernels = "amdhsa.kernels";
    static constexpr std::string_view arguments = ".args";
    static constexpr std::string_view item = "[]";
    static constexpr std::size_t max_depth = 16;

    struct Argument {
        std::string_view kind;
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
    };

    /// The memory that holds a kernel's arguments.
    struct Segment {
        std::uint32_t size = 0;
        std::uint64_t used = 0;
    };

    static std::uint32_t narrow(std::uint64_t value) {
        if (value > std::numeric_limits<std::uint32_t>::max()) {
            damaged("a kernel's parameters take more than 4 GiB");
        }
        return static_cast<std::uint32_t>(value);
    }

    bool descend(std::string_view step) {
        path_.push_back(step);
        return !in_key_ && path_.size() <= max_depth;
    }

    [[nodiscard]] bool at(std::initializer_list<std::string_view> path) const {
        return std::equal(path.begin(), path.end(), path_.begin(), path_.end());
    }

    void end_argument() {
        const auto argument = std::exchange(argument_, {});
        if (argument.kind.empty()) {
            damaged("a kernel's parameter has no kind");
        }
        // The runtime fills in the hidden arguments itself.
        if (!argument.kind.starts_with("hidden_")) {
            append(kernel_.signature.parameters, argument.size, "parameters");
        }
        segment_.used = std::max(segment_.used, std::uint64_t{argument.offset} + argument.size);
    }

    void end_kernel() {
        if (kernel_.signature.symbol.empty()) {
            damaged("a kernel has no name");
        }
        if (segment_.used > segment_.size) {
            damaged("a kernel's parameters lie outside the memory reserved for them");
        }
        // Assemblers write three zeros for a kernel that takes any size.
        if (std::ranges::count(kernel_.signature.required_block, 0U) != 0) {
            kernel_.signature.required_block = {};
        }
        segment_ = {};
        axis_ = 0;
        append(metadata_.kernels, std::exchange(kernel_, {}), "kernels");
    }

    AmdMetadata& metadata_;
    /// The key of each open map, and `item` for each open array.
    std::vector<std::string_view> path_;
    bool in_key_ = false;
    AmdMetadata::Kernel kernel_;
    Segment segment_;
    Argument argument_;
    /// How much of the kernel's required size has been read.
    std::size_t axis_ = 0;
};

} // namespace

void read_amd_metadata(Bytes note, AmdMetadata& metadata) {
    Visitor visitor(metadata);
    if (!msgpack::parse(as_chars(note), note.size(), visitor)) {
        damaged("the metadata note is not well-formed MessagePack");
    }
}

} // namespace accel::detail::image
