// NVIDIA's container: a header, then PTX and cubin entries one after another.
#include "code/image/decompress.hpp"
#include "code/image/formats.hpp"

namespace accel::detail::image {
namespace {

struct FileHeader {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t header_size;
    std::uint64_t entries_size;
};

struct EntryHeader {
    std::uint16_t kind;
    std::uint16_t version;
    std::uint32_t header_size;
    /// With padding.
    std::uint64_t payload_size;
    std::uint32_t packed_size;
    std::uint32_t options_offset;
    std::uint32_t code_version;
    std::uint32_t architecture;
    std::uint32_t name_offset;
    std::uint32_t name_size;
    std::uint64_t flags;
    std::uint64_t reserved;
    std::uint64_t unpacked_size;
};
static_assert(sizeof(EntryHeader) == 64);

constexpr std::uint16_t kind_ptx = 1;
constexpr std::uint16_t kind_cubin = 2;

constexpr std::uint64_t flag_legacy_compression = 0x1000;
constexpr std::uint64_t flag_lz4 = 0x2000;
constexpr std::uint64_t flag_zstd = 0x8000;
constexpr std::uint64_t flag_accelerated = 0x10'0000;

Image parse_entry(const EntryHeader& entry, Bytes payload, Unpacker& unpacker) {
    std::vector<std::byte> unpacked;
    if ((entry.flags & (flag_lz4 | flag_zstd)) != 0) {
        const auto packed = slice(payload, 0, entry.packed_size, "a compressed entry");
        unpacked = (entry.flags & flag_zstd) != 0 ? unpacker.zstd(packed, entry.unpacked_size)
                                                  : unpacker.lz4(packed, entry.unpacked_size);
        payload = unpacked;
    } else if ((entry.flags & flag_legacy_compression) != 0) {
        reject("the fatbin's compression is neither LZ4 nor zstd; build it with nvcc "
               "--no-compress");
    }
    return entry.kind == kind_ptx ? parse_ptx(payload) : parse_cubin(payload);
}

void read_entry(const EntryHeader& entry, Bytes payload, Collection& found) {
    Image stated;
    stated.format = entry.kind == kind_ptx ? ImageFormat::ptx : ImageFormat::cubin;
    stated.target =
        to_text("sm_{}{}", entry.architecture, (entry.flags & flag_accelerated) != 0 ? "a" : "");
    // A vendor's library holds ten times the code that one device can use.
    const bool is_wanted =
        found.architecture.empty() || fit(stated.format, stated.target, found.architecture) > 0;
    found.add(is_wanted ? parse_entry(entry, payload, found.unpacker) : std::move(stated));
}

} // namespace

std::uint64_t read_fatbin(Bytes bytes, Collection& found) {
    const auto header = read<FileHeader>(bytes, 0, "the fatbin's header");
    if (header.version != 1 || header.header_size < sizeof header) {
        damaged("the fatbin's header has an unknown version or size");
    }
    found.why_empty = "the fatbin holds neither PTX nor a cubin; if it holds LTO code, link it "
                      "with nvcc -dlink first";
    auto rest = slice(bytes, header.header_size, header.entries_size, "the fatbin's content");
    while (!rest.empty()) {
        const auto entry = read<EntryHeader>(rest, 0, "an entry's header");
        if (entry.header_size < sizeof entry) {
            damaged("an entry's header is too short");
        }
        const auto payload = slice(rest, entry.header_size, entry.payload_size, "an entry");
        if (entry.kind == kind_ptx || entry.kind == kind_cubin) {
            read_entry(entry, payload, found);
        }
        rest = rest.subspan(entry.header_size + payload.size());
    }
    return header.header_size + header.entries_size;
}

} // namespace accel::detail::image
