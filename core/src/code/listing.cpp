#include "base/errors.hpp"
#include "base/process.hpp"
#include "code/image/manifest.hpp"

#include <accel/detail/listing.hpp>

#include <map>
#include <mutex>

namespace accel::detail {
namespace {

struct ListedFile {
    Manifest manifest;
    std::vector<ListedKernel> kernels;
    std::vector<const KernelRecord*> globals;
};

struct Listings {
    std::mutex mutex;
    std::map<const KernelFile*, ListedFile> of_file;
};

/// ACCEL_KERNEL may stand twice for one function.
bool is_listed(const ListedFile& file, const KernelRecord& record, std::string_view name) {
    return std::ranges::any_of(file.kernels, [&](const ListedKernel& kernel) {
        return kernel.record->cpu.run == record.cpu.run && kernel.name == name;
    });
}

bool is_whole_name(const ListedKernel& kernel, const std::string& name) {
    return comparable_name(kernel.name) == name;
}

bool is_declared_name(const ListedKernel& kernel, const std::string& name) {
    return comparable_name(kernel.record->name) == name;
}

bool is_abbreviated(const ListedKernel& kernel, const std::string& name) {
    const std::string whole = "::" + comparable_name(kernel.name);
    const std::size_t arguments = std::min(whole.find('<'), whole.size());
    const std::size_t end = name.find('<') == std::string::npos ? arguments : whole.size();
    return whole.substr(0, end).ends_with("::" + name);
}

} // namespace

Result<Listing> list_kernels(const KernelFile& file) {
    auto& listings = process_wide<Listings>();
    const std::lock_guard lock(listings.mutex);
    if (!listings.of_file.contains(&file)) {
        ACCEL_TRY(Bundle bundle, read_bundle(file.bundle));
        ListedFile listing{std::move(bundle.manifest), {}, {}};
        const RecordGetter* getter = file.records;
        for (const KernelManifest& kernel : listing.manifest.kernels) {
            if (const RecordGetter record = *getter++; record != nullptr && record().global) {
                listing.globals.push_back(&record());
            } else if (record != nullptr && !is_listed(listing, record(), kernel.name)) {
                listing.kernels.push_back({&record(), kernel.name, kernel.parameters});
            }
        }
        listings.of_file.emplace(&file, std::move(listing));
    }
    const ListedFile& listed = listings.of_file.at(&file);
    return Listing{listed.kernels, listed.globals};
}

Result<> find_kernels(std::span<const ListedKernel> kernels, std::string_view name,
                      const Callable<void(const ListedKernel&)>& take) {
    const std::string wanted = comparable_name(name);
    for (const auto matches : {is_whole_name, is_declared_name, is_abbreviated}) {
        bool has_found = false;
        for (const ListedKernel& kernel : kernels) {
            if (matches(kernel, wanted)) {
                take(kernel);
                has_found = true;
            }
        }
        if (has_found) {
            return success();
        }
    }
    std::string all;
    for (const ListedKernel& kernel : kernels) {
        all += to_text("{}{}", all.empty() ? "" : ", ", kernel.name);
    }
    return fail(ErrorKind::invalid_argument, "there is no kernel named '{}'; the module has {}",
                name, all.empty() ? "none: write ACCEL_KERNEL(name) after each" : all);
}

std::string signature_of(const ListedKernel& kernel) {
    std::string list;
    for (const ParameterManifest& parameter : kernel.parameters) {
        list += (list.empty() ? "" : ", ") + parameter.declaration();
    }
    return to_text("{}({})", kernel.name, list);
}

} // namespace accel::detail
