#include "twins.hpp"

#include "code/image/manifest.hpp"

#include <link.h>

#include <fstream>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <vector>

namespace accel::standin {
namespace {

using detail::KernelRecord;

/// accel/detail/registry.hpp describes these functions.
constexpr std::string_view getter_prefix = "_ZN5accel6detail26added_by_accel_add_kernelsILm";
constexpr std::string_view path_getter_prefix =
    "_ZN5accel6detail29added_by_accel_add_kernels_atILm";

template <class T>
std::vector<T> read_at(std::ifstream& file, std::size_t offset, std::size_t bytes) {
    std::vector<T> items(bytes / sizeof(T));
    file.seekg(static_cast<std::streamoff>(offset));
    file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(bytes));
    return file ? items : std::vector<T>{};
}

struct Candidate {
    Twin twin;
    std::span<const std::byte> image;
};

/// The share of the embedded bytes that were loaded. A backend may change a few, and append more.
double likeness(std::span<const std::byte> embedded, const detail::Image& loaded) {
    const auto common = embedded.first(std::min(embedded.size(), loaded.bytes.size()));
    return std::inner_product(common.begin(), common.end(), loaded.bytes.begin(), 0.0, std::plus(),
                              std::equal_to()) /
           static_cast<double>(embedded.size());
}

class Twins {
public:
    /// Kernels of several files can have one symbol, so the image decides.
    Twin find(const detail::Image& image, const std::string& gpu_symbol) {
        const std::lock_guard lock(mutex_);
        scan_loaded_files();
        Twin best;
        double most = 0.9;
        for (const Candidate& candidate : candidates_[gpu_symbol]) {
            if (const double score = likeness(candidate.image, image); score > most) {
                most = score;
                best = candidate.twin;
            }
        }
        return best;
    }

private:
    using LoadedFiles = std::set<std::pair<std::string, std::uintptr_t>>;

    void scan_loaded_files() {
        LoadedFiles loaded;
        const auto note = [](dl_phdr_info* file, std::size_t /*size*/, void* files) {
            const char* path = *file->dlpi_name != 0 ? file->dlpi_name : "/proc/self/exe";
            static_cast<LoadedFiles*>(files)->emplace(path, file->dlpi_addr);
            return 0;
        };
        dl_iterate_phdr(note, &loaded);
        for (const auto& file : loaded) {
            if (scanned_.insert(file).second) {
                scan(file.first, file.second);
            }
        }
    }

    void scan(const std::string& path, std::uintptr_t base) {
        std::ifstream file(path, std::ios::binary);
        const auto header = read_at<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
        if (header.empty()) {
            return;
        }
        const auto sections =
            read_at<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
        for (const Elf64_Shdr& table : sections) {
            if (table.sh_type != SHT_SYMTAB) {
                continue;
            }
            const Elf64_Shdr& strings = sections.at(table.sh_link);
            const auto names = read_at<char>(file, strings.sh_offset, strings.sh_size);
            for (const auto& symbol : read_at<Elf64_Sym>(file, table.sh_offset, table.sh_size)) {
                if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
                    note_symbol(&names.at(symbol.st_name), base + symbol.st_value);
                }
            }
        }
    }

    void note_symbol(std::string_view name, std::uintptr_t address) {
        // A dot marks a fragment that the compiler split off.
        if ((!name.starts_with(getter_prefix) && !name.starts_with(path_getter_prefix)) ||
            name.find('.') != std::string_view::npos) {
            return;
        }
        const KernelRecord& record = reinterpret_cast<const KernelRecord& (*)()>(address)();
        if (record.file->bundle == nullptr || !records_.insert(&record).second) {
            return;
        }
        const auto [known, is_new] = bundles_.try_emplace(record.file);
        if (is_new) {
            known->second = detail::read_bundle(record.file->bundle).value();
        }
        const auto& [manifest, images] = known->second;
        const auto* kernel = find_kernel_in(manifest.kernels, record.key, record.name_hash);
        for (std::size_t i = 0; i < images.size(); ++i) {
            for (const detail::EntryManifest& entry : manifest.images[i].entries) {
                if (&manifest.kernels[entry.kernel] != kernel) {
                    continue;
                }
                candidates_[entry.symbol].push_back({{&record}, images[i]});
                candidates_[detail::global_prefix + std::to_string(record.key)].push_back(
                    {{&record}, images[i]});
                for (const detail::VariantManifest& variant : entry.variants) {
                    candidates_[variant.symbol].push_back({{&record, variant.axis}, images[i]});
                }
            }
        }
    }

    std::mutex mutex_;
    LoadedFiles scanned_;
    std::set<const KernelRecord*> records_;
    std::map<const detail::KernelFile*, detail::Bundle> bundles_;
    std::map<std::string, std::vector<Candidate>> candidates_;
};

} // namespace

Twin find_twin(const detail::Image& image, const std::string& gpu_symbol) {
    // Never destroyed: streams may still be running at exit.
    static auto* const twins = new Twins;
    return twins->find(image, gpu_symbol);
}

} // namespace accel::standin
