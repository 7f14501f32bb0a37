#include "twins.hpp"

#include "base/errors.hpp"

#include <cxxabi.h>
#include <link.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace accel::standin {
namespace {

using detail::KernelRecord;

constexpr std::string_view tag_prefix = "8EntryTagILm";
constexpr std::string_view getter_prefix = "_ZN5accel6detail26added_by_accel_add_kernelsILm";
constexpr std::string_view runner_prefix = "_ZN5accel6detail11run_threadsI";

template <class T>
std::vector<T> read_at(std::ifstream& file, std::size_t offset, std::size_t bytes) {
    std::vector<T> items(bytes / sizeof(T));
    file.seekg(static_cast<std::streamoff>(offset));
    file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(bytes));
    return file ? items : std::vector<T>{};
}

/// The first template argument in the demangled form of `symbol`, which `end` follows.
std::string function_in(const std::string& symbol, std::string_view end) {
    const std::unique_ptr<char, void (*)(void*)> demangled(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    const std::string_view text = demangled ? demangled.get() : symbol.c_str();
    const std::size_t first = text.find('<') + 1;
    const std::size_t last = text.find_last_not_of(' ', text.rfind(end) - 1);
    return std::string(text.substr(first, last + 1 - first));
}

class Twins {
public:
    const KernelRecord* find(std::uint64_t key, const std::string& gpu_symbol) {
        const std::lock_guard lock(mutex_);
        if (!records_.contains(key)) {
            scan_loaded_files();
        }
        // Kernels share a key when only their namespaces differ.
        const auto [first, last] = records_.equal_range(key);
        if (records_.count(key) > 1) {
            const std::string wanted = function_in(gpu_symbol, ", accel::detail::EntryTag<");
            for (auto entry = first; entry != last; ++entry) {
                const auto runner = reinterpret_cast<std::uintptr_t>(entry->second->cpu.run);
                if (function_in(runners_[runner], ">(accel::detail::CpuBlock") == wanted) {
                    return entry->second;
                }
            }
        }
        return first != last ? first->second : nullptr;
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
        if (name.starts_with(getter_prefix) && name.find('.') == std::string_view::npos) {
            const KernelRecord& record = reinterpret_cast<const KernelRecord& (*)()>(address)();
            records_.emplace(record.key, &record);
        } else if (name.starts_with(runner_prefix)) {
            runners_.emplace(address, name);
        }
    }

    std::mutex mutex_;
    LoadedFiles scanned_;
    std::multimap<std::uint64_t, const KernelRecord*> records_;
    std::map<std::uintptr_t, std::string> runners_;
};

} // namespace

Result<const KernelRecord*> find_twin(const std::string& gpu_symbol) {
    const std::size_t tag = gpu_symbol.find(tag_prefix);
    if (tag == std::string::npos) {
        return success(nullptr);
    }
    // Never destroyed: streams may still be running at exit.
    static auto* const twins = new Twins;
    const std::uint64_t key = std::strtoull(&gpu_symbol[tag + tag_prefix.size()], nullptr, 10);
    if (const KernelRecord* record = twins->find(key, gpu_symbol)) {
        return record;
    }
    return detail::fail(ErrorKind::invalid_image,
                        "{} has no host-compiled twin; is the program stripped?", gpu_symbol);
}

} // namespace accel::standin
