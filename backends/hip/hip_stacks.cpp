#include "hip_stacks.hpp"

#include "base/errors.hpp"

#define MSGPACK_NO_BOOST
#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/sbuffer.hpp>
#include <msgpack/unpack.hpp>

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace accel::detail::hip {
namespace {

/// What the compiler adds to such a kernel's frame in a code object before version 5. Nothing gets
/// less, so that the versions behave alike.
constexpr std::size_t assumed_recursion_bytes = 16 << 10;
/// The most that the hardware's register can describe for a wave of 64.
constexpr std::size_t max_stack_bytes = (128 << 10) - 16;
constexpr unsigned char abi_of_version_5 = 3;
constexpr std::uint32_t metadata_note = 32;

/// The two fields of a kernel's descriptor that matter here.
struct Descriptor {
    static constexpr std::uint16_t dynamic_stack = 1 << 11;

    std::uint32_t before;
    std::uint32_t stack_bytes;
    std::array<std::uint32_t, 12> between;
    std::uint16_t properties;
};

/// By the symbol of the kernel's descriptor.
using Stacks = std::map<std::string, KernelStack, std::less<>>;

/// Core has checked the parts of the file that it reads, which are not all of these.
Result<std::span<const std::byte>> part_of(std::span<const std::byte> file, std::uint64_t offset,
                                           std::uint64_t size) {
    if (offset > file.size() || size > file.size() - offset) {
        return fail(ErrorKind::invalid_image, "the code object is truncated or damaged");
    }
    return file.subspan(offset, size);
}

template <class T>
Result<std::vector<T>> table_in(std::span<const std::byte> file, std::uint64_t offset,
                                std::uint64_t count = 1) {
    ACCEL_TRY(const auto bytes, part_of(file, offset, count * sizeof(T)));
    std::vector<T> table(count);
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(table)).begin());
    return table;
}

void append_padded(std::vector<std::byte>& file, std::span<const std::byte> bytes,
                   std::size_t alignment) {
    file.insert(file.end(), bytes.begin(), bytes.end());
    file.resize((file.size() + alignment - 1) / alignment * alignment);
}

Result<KernelStack> choose_stack(std::string_view kernel, const Descriptor& descriptor,
                                 bool has_assumed, const StackRequest& request) {
    const std::size_t frame = descriptor.stack_bytes - (has_assumed ? assumed_recursion_bytes : 0);
    if (frame + request.recursion_bytes > max_stack_bytes) {
        return fail(ErrorKind::invalid_argument,
                    "{} needs {} bytes of stack for its frame and {} for its calls, but an AMD GPU "
                    "gives a thread at most {}: pass less to Device::set_stack_size",
                    kernel, frame, request.recursion_bytes, max_stack_bytes);
    }
    const std::size_t wanted = std::max(request.recursion_bytes, assumed_recursion_bytes);
    return KernelStack{std::string(kernel), frame, std::min(wanted, max_stack_bytes - frame),
                       request.trusts_limit &&
                           (descriptor.properties & Descriptor::dynamic_stack) != 0};
}

msgpack::object* member_of(const msgpack::object& map, std::string_view key) {
    if (map.type == msgpack::type::MAP) {
        for (msgpack::object_kv& entry : std::span(map.via.map.ptr, map.via.map.size)) {
            if (entry.key.type == msgpack::type::STR &&
                std::string_view(entry.key.via.str.ptr, entry.key.via.str.size) == key) {
                return &entry.val;
            }
        }
    }
    return nullptr;
}

/// HIP takes the size from the metadata, and ROCr the flag from the descriptor.
msgpack::sbuffer with_stacks(std::span<const std::byte> metadata, const Stacks& stacks) {
    const std::size_t most = metadata.size();
    const msgpack::object_handle root =
        msgpack::unpack(reinterpret_cast<const char*>(metadata.data()), most, nullptr, nullptr,
                        msgpack::unpack_limit(most, most, most, most, most));
    const msgpack::object* kernels = member_of(*root, "amdhsa.kernels");
    const bool is_list = kernels != nullptr && kernels->type == msgpack::type::ARRAY;
    for (std::size_t i = 0; is_list && i < kernels->via.array.size; ++i) {
        const msgpack::object& kernel = kernels->via.array.ptr[i];
        const msgpack::object* symbol = member_of(kernel, ".symbol");
        if (symbol == nullptr || symbol->type != msgpack::type::STR) {
            continue;
        }
        const auto found = stacks.find(std::string_view(symbol->via.str.ptr, symbol->via.str.size));
        msgpack::object* size = member_of(kernel, ".private_segment_fixed_size");
        if (found == stacks.end() || size == nullptr) {
            continue;
        }
        size->type = msgpack::type::POSITIVE_INTEGER;
        size->via.u64 = found->second.frame_bytes + found->second.recursion_bytes;
        if (msgpack::object* flag = member_of(kernel, ".uses_dynamic_stack")) {
            flag->type = msgpack::type::BOOLEAN;
            flag->via.boolean = found->second.follows_limit;
        }
    }
    msgpack::sbuffer packed;
    msgpack::packer(packed).pack(*root);
    return packed;
}

class StackEditor {
public:
    explicit StackEditor(std::span<const std::byte> file) : original_(file) {}

    Result<SizedImage> run(const StackRequest& request) {
        ACCEL_TRY(const auto headers, table_in<Elf64_Ehdr>(original_, 0));
        header_ = headers.front();
        ACCEL_TRY(sections_, table_in<Elf64_Shdr>(original_, header_.e_shoff, header_.e_shnum));
        for (const Elf64_Shdr& section : sections_) {
            if (section.sh_type == SHT_DYNSYM && section.sh_link < sections_.size()) {
                ACCEL_TRY(edit_descriptors(section, request));
            }
        }
        SizedImage image;
        if (!stacks_.empty()) {
            ACCEL_TRY(edit_notes());
            image.bytes = std::move(edited_);
            for (auto& [symbol, stack] : stacks_) {
                image.stacks.push_back(std::move(stack));
            }
        }
        return image;
    }

private:
    template <class T>
    void overwrite(std::uint64_t offset, std::span<const T> values) {
        if (edited_.empty()) {
            append_padded(edited_, original_, 8);
        }
        std::memcpy(&edited_[offset], values.data(), values.size_bytes());
    }

    Result<> edit_descriptors(const Elf64_Shdr& table, const StackRequest& request) {
        ACCEL_TRY(const auto symbols, table_in<Elf64_Sym>(original_, table.sh_offset,
                                                          table.sh_size / sizeof(Elf64_Sym)));
        const Elf64_Shdr& strings = sections_[table.sh_link];
        ACCEL_TRY(const auto text, part_of(original_, strings.sh_offset, strings.sh_size));
        const std::string_view names(reinterpret_cast<const char*>(text.data()), text.size());
        for (const Elf64_Sym& symbol : symbols) {
            std::string_view name =
                names.substr(std::min<std::size_t>(symbol.st_name, names.size()));
            name = name.substr(0, name.find('\0'));
            if (!name.ends_with(".kd") || symbol.st_shndx >= sections_.size()) {
                continue;
            }
            const Elf64_Shdr& home = sections_[symbol.st_shndx];
            const std::uint64_t offset = home.sh_offset + (symbol.st_value - home.sh_addr);
            ACCEL_TRY(auto found, table_in<Descriptor>(original_, offset));
            Descriptor& descriptor = found.front();
            // Not every compiler sets the flag before version 5, so there the size has to tell.
            const bool has_assumed = header_.e_ident[EI_ABIVERSION] < abi_of_version_5 &&
                                     descriptor.stack_bytes >= assumed_recursion_bytes;
            if (!has_assumed && (descriptor.properties & Descriptor::dynamic_stack) == 0) {
                continue;
            }
            ACCEL_TRY(auto stack, choose_stack(name.substr(0, name.size() - 3), descriptor,
                                               has_assumed, request));
            descriptor.stack_bytes =
                static_cast<std::uint32_t>(stack.frame_bytes + stack.recursion_bytes);
            if (!stack.follows_limit) {
                descriptor.properties &= static_cast<std::uint16_t>(~Descriptor::dynamic_stack);
            }
            overwrite<Descriptor>(offset, found);
            stacks_.emplace(name, std::move(stack));
        }
        return success();
    }

    /// A larger number takes more bytes, so the notes move to the end of the file. The table of
    /// sections follows them, because HIP finds that end by it.
    Result<> edit_notes() {
        ACCEL_TRY(auto segments, table_in<Elf64_Phdr>(original_, header_.e_phoff, header_.e_phnum));
        for (Elf64_Phdr& segment : segments) {
            if (segment.p_type != PT_NOTE) {
                continue;
            }
            const std::uint64_t start = edited_.size();
            ACCEL_TRY(const auto notes, part_of(original_, segment.p_offset, segment.p_filesz));
            ACCEL_TRY(append_notes(notes));
            const std::uint64_t size = edited_.size() - start;
            for (Elf64_Shdr& section : sections_) {
                if (section.sh_type == SHT_NOTE && section.sh_offset == segment.p_offset &&
                    section.sh_size == segment.p_filesz) {
                    section.sh_offset = start;
                    section.sh_size = size;
                }
            }
            segment.p_offset = start;
            segment.p_filesz = segment.p_memsz = size;
            append_padded(edited_, {}, 8);
        }
        header_.e_shoff = edited_.size();
        append_padded(edited_, std::as_bytes(std::span(sections_)), 8);
        overwrite<Elf64_Phdr>(header_.e_phoff, segments);
        overwrite<Elf64_Ehdr>(0, {&header_, 1});
        return success();
    }

    Result<> append_notes(std::span<const std::byte> notes) {
        const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
        for (std::uint64_t at = 0; at < notes.size();) {
            ACCEL_TRY(auto head, table_in<Elf64_Nhdr>(notes, at));
            Elf64_Nhdr& note = head.front();
            at += sizeof note;
            ACCEL_TRY(const auto owner, part_of(notes, at, note.n_namesz));
            at += padded(note.n_namesz);
            ACCEL_TRY(auto contents, part_of(notes, at, note.n_descsz));
            at += padded(note.n_descsz);
            msgpack::sbuffer packed;
            if (note.n_type == metadata_note) {
                packed = with_stacks(contents, stacks_);
                contents = std::as_bytes(std::span(packed.data(), packed.size()));
                note.n_descsz = static_cast<std::uint32_t>(contents.size());
            }
            for (const auto part : {std::as_bytes(std::span(head)), owner, contents}) {
                append_padded(edited_, part, 4);
            }
        }
        return success();
    }

    std::span<const std::byte> original_;
    Elf64_Ehdr header_{};
    std::vector<Elf64_Shdr> sections_;
    std::vector<std::byte> edited_;
    Stacks stacks_;
};

} // namespace

Result<SizedImage> size_stacks(std::span<const std::byte> code_object,
                               const StackRequest& request) try {
    return StackEditor(code_object).run(request);
} catch (const msgpack::unpack_error& error) {
    return fail(ErrorKind::invalid_image, "the code object's metadata is damaged: {}",
                error.what());
}

} // namespace accel::detail::hip
