// Images, their kernels and globals, and launches.
#include "machine.hpp"

#include "base/errors.hpp"

#include <elf.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace accel::standin {
namespace {

using detail::ImageFormat;

/// Neither load call takes a size: drivers trust an ELF file's tables, or read to a NUL.
std::span<const std::byte> extent_of(const void* image) {
    const auto* first = static_cast<const std::byte*>(image);
    const auto* text = static_cast<const char*>(image);
    if (std::strncmp(text, ELFMAG, SELFMAG) != 0) {
        demand(!is_hip(), "the image is not a bare ELF file");
        return {first, std::strlen(text) + 1};
    }
    Elf64_Ehdr header;
    std::memcpy(&header, first, sizeof header);
    std::size_t size = std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                                header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
    for (std::size_t i = 0; i < header.e_shnum; ++i) {
        Elf64_Shdr section;
        std::memcpy(&section, first + header.e_shoff + i * sizeof section, sizeof section);
        if (section.sh_type != SHT_NOBITS) {
            size = std::max(size, section.sh_offset + section.sh_size);
        }
    }
    return {first, size};
}

void demand_unchanged(const Module& module) {
    const auto& bytes = module.image.bytes;
    demand(module.source == nullptr || std::memcmp(module.source, bytes.data(), bytes.size()) == 0,
           "a module's image was freed or changed");
}

void demand_valid_shape(const Dispatch& dispatch) {
    const auto within = [](std::uint32_t size, int limit) {
        return size >= 1 && size <= static_cast<std::uint32_t>(limit);
    };
    const auto [grid, block] = std::pair(dispatch.grid, dispatch.block);
    demand(within(block.x, max_block_threads) && within(block.y, max_block_threads) &&
               within(block.z, max_block_z()) &&
               within(block.x * block.y * block.z, max_block_threads),
           "a block of {} x {} x {} is outside the limits", block.x, block.y, block.z);
    demand(within(grid.x, INT32_MAX) && within(grid.y, max_grid_yz()) &&
               within(grid.z, max_grid_yz()),
           "a grid of {} x {} x {} is outside the limits", grid.x, grid.y, grid.z);
    demand(!is_hip() || std::uint64_t{grid.x} * block.x <= UINT32_MAX,
           "a grid of 2^32 threads or more along one axis is outside the limits");
}

template <class Symbol>
const Symbol& find_named(const std::vector<Symbol>& symbols, const char* name) {
    const auto found = std::ranges::find(symbols, std::string_view(name), &Symbol::symbol);
    if (found == symbols.end()) {
        throw Refusal{not_found};
    }
    return *found;
}

} // namespace

detail::Image Machine::parse(std::span<const std::byte> bytes) const {
    auto images = detail::parse_images(bytes);
    if (!images) {
        throw Refusal{invalid_image, images.error().message()};
    }
    detail::Image image = std::move(images.value().front());
    if (image.format != ImageFormat::cubin && image.version > personality.newest_image) {
        throw Refusal{is_hip() ? invalid_image : unsupported_ptx_version,
                      detail::to_text("Unsupported .version {}.{}; current version is '{}.{}'",
                                      image.version / 10, image.version % 10,
                                      personality.newest_image / 10,
                                      personality.newest_image % 10)};
    }
    if (detail::fit(image.format, image.target, hardware_.architecture) == 0) {
        demand(!is_hip(), "code for {} was loaded on {}", image.target, hardware_.architecture);
        throw Refusal{no_binary_for_gpu};
    }
    return image;
}

void* Machine::load(const void* image) {
    demand_room();
    const auto module = std::make_shared<Module>();
    module->image = parse(extent_of(image));
    module->source = is_hip() ? image : nullptr;
    auto program = unlocked([&] { return engine_->load(module->image); });
    if (!program) {
        std::fprintf(stderr, "stand-in driver: %s\n", program.error().message().c_str());
        throw Refusal{invalid_image};
    }
    module->program = std::move(program).value();
    return add(module);
}

void Machine::unload(void* module) {
    const auto loaded = get<Module>(module);
    demand_unchanged(*loaded);
    remove<Module>(module);
    for (void* function : loaded->functions) {
        remove<Function>(function);
    }
    for (void* global : loaded->globals) {
        if (const auto entry = allocations_.extract(reinterpret_cast<std::uintptr_t>(global))) {
            end(*entry.mapped());
        }
    }
    unlocked([&] { loaded->program.reset(); });
}

void* Machine::function(void* module, const char* symbol) {
    ++control().functions_found;
    const auto function = std::make_shared<Function>();
    function->module = get<Module>(module);
    demand_unchanged(*function->module);
    function->kernel = find_named(function->module->image.kernels, symbol);
    for (void* known : function->module->functions) {
        if (get<Function>(known)->kernel.symbol == symbol) {
            return known;
        }
    }
    // CUDA gives a kernel more than 48 KiB only after it has asked.
    function->max_dynamic_shared =
        static_cast<std::size_t>(is_hip() ? max_shared_bytes() : 48 << 10);
    return function->module->functions.emplace_back(add(function));
}

detail::Region Machine::global(void* module, const char* symbol) {
    const auto loaded = get<Module>(module);
    const detail::ImageGlobal& variable = find_named(loaded->image.globals, symbol);
    const auto address = unlocked([&] { return loaded->program->global(variable); });
    if (!address) {
        throw Refusal{not_found};
    }
    if (!allocation_at(address.value(), 1)) {
        track(address.value(), Memory::global, variable.bytes);
        loaded->globals.push_back(address.value());
    }
    return {address.value(), variable.bytes};
}

int Machine::blocks_per_compute_unit(void* function, int threads, std::size_t shared_bytes) {
    const auto kernel = get<Function>(function);
    demand(threads > 0, "a block of {} threads has no occupancy", threads);
    if (threads > max_block_threads || shared_bytes > kernel->max_dynamic_shared) {
        return 0;
    }
    const int by_memory = max_shared_bytes() / std::max(1, static_cast<int>(shared_bytes));
    return std::min({2 * max_block_threads / threads, by_memory, 32});
}

std::size_t Machine::stack_size() const { return state(device()).stack_bytes; }

void Machine::set_stack_size(std::size_t bytes) {
    if (bytes > std::size_t{is_hip() ? 128U : 512U} << 10) {
        throw Refusal{invalid_value};
    }
    state(device()).stack_bytes = static_cast<std::uint32_t>(bytes);
}

void Machine::launch(void* stream, void* function, Dispatch dispatch, void** parameters,
                     void** extra) {
    const auto queue = stream_at(stream);
    const auto kernel = get<Function>(function);
    demand_unchanged(*kernel->module);
    demand_valid_shape(dispatch);
    demand(dispatch.shared_bytes <= kernel->max_dynamic_shared,
           "{} bytes of shared memory are outside the kernel's limit", dispatch.shared_bytes);
    demand(extra == nullptr, "`extra` differs between vendors; pass kernelParams");
    if (dispatch.is_cooperative) {
        const auto [grid, block] = std::pair(dispatch.grid, dispatch.block);
        const int each = blocks_per_compute_unit(
            function, static_cast<int>(block.x * block.y * block.z), dispatch.shared_bytes);
        demand(std::int64_t{grid.x} * grid.y * grid.z <= each * hardware_.compute_units,
               "the blocks of a cooperative launch cannot all run at once");
        demand(!is_hip() || !queue->capture,
               "HIP runs a cooperative launch instead of capturing it");
    }
    dispatch.stack_bytes = state(device()).stack_bytes;

    std::vector<std::shared_ptr<Object>> uses{kernel->module};
    for (const std::uint32_t size : kernel->kernel.parameters) {
        demand(parameters != nullptr && *parameters != nullptr, "a parameter is missing");
        const auto* value = static_cast<const std::byte*>(*parameters++);
        dispatch.parameters.emplace_back(value, value + size);
        // Any aligned word that points into an allocation is taken for a pointer.
        for (std::size_t offset = 0; offset + sizeof(void*) <= size; offset += sizeof(void*)) {
            const void* word = nullptr;
            std::memcpy(static_cast<void*>(&word), value + offset, sizeof word);
            if (const auto allocation = allocation_at(word, 1)) {
                if (allocation->kind == Memory::device) {
                    demand_current(*allocation);
                }
                uses.push_back(allocation);
            }
        }
    }
    auto run = [kernel, dispatch = std::move(dispatch)]() -> Result<> {
        ACCEL_TRY(kernel->module->program->run(kernel->kernel.symbol, dispatch));
        if (control().fault_next_kernel.exchange(false)) {
            return detail::fail(ErrorKind::device_lost, "as the test asked");
        }
        return success();
    };
    enqueue(*queue, {.run = std::move(run), .uses = std::move(uses)});
}

} // namespace accel::standin
