#include "code/listed.hpp"

#include <accel/detail/listing.hpp>

namespace accel::detail {
namespace {

bool has_type(const Parameter& declared, const ParameterManifest& actual) {
    const bool leads_to_elements = actual.leads_to_elements();
    if (declared.size != actual.bytes || declared.leads_to_elements != leads_to_elements ||
        actual.kind == ParameterKind::host_function || declared.is_const != actual.is_const) {
        return false;
    }
    const u64 element_bytes = leads_to_elements ? actual.element_bytes : actual.bytes;
    return declared.element_bytes == element_bytes &&
           (declared.number == NumberKind::none ||
            (declared.number == actual.number && element_bytes == actual.number_bytes));
}

/// Whether a Pack of the declared types is the kernel's own.
bool has_signature(std::span<const Parameter> declared, const ListedKernel& kernel) {
    if (declared.size() != kernel.parameters.size()) {
        return false;
    }
    const auto start_of_pack = [&](std::size_t first, u64 after) {
        const u64 alignment =
            std::ranges::max(declared.subspan(first), {}, &Parameter::alignment).alignment;
        return (after + alignment - 1) / alignment * alignment;
    };
    u64 end = 0;
    for (std::size_t i = 0; i < declared.size(); ++i) {
        const ParameterManifest& actual = kernel.parameters[i];
        if (!has_type(declared[i], actual) || start_of_pack(i, end) != actual.offset) {
            return false;
        }
        end = actual.offset + actual.bytes;
    }
    return declared.empty() || start_of_pack(0, end) == kernel.record->cpu.argument_bytes;
}

class ListedCode final : public ModuleCode {
public:
    ListedCode(const KernelFile& file, EmbeddedKernels& loaded, std::shared_ptr<void> device)
        : file_(file), loaded_(loaded), device_(std::move(device)) {}

    Result<> load() {
        ACCEL_TRY(listed_, list_kernels(file_));
        for (const ListedKernel& listed : listed_.kernels) {
            ACCEL_TRY(const LoadedKernel* kernel, loaded_.find(*listed.record));
            description_ = kernel->attributes.image;
            names_.emplace_back(listed.name);
        }
        return success();
    }

    [[nodiscard]] std::string description() const override { return description_; }
    [[nodiscard]] std::span<const std::string> symbols() const override { return names_; }

    [[nodiscard]] Result<std::shared_ptr<const LoadedKernel>>
    kernel(std::string_view name, std::span<const Parameter> declared) const override {
        std::vector<const KernelRecord*> fitting;
        std::string all;
        ACCEL_TRY(find_kernels(listed_.kernels, name, [&](const ListedKernel& kernel) {
            all += "\n  " + signature_of(kernel);
            if (has_signature(declared, kernel)) {
                fitting.push_back(kernel.record);
            }
        }));
        if (fitting.size() != 1) {
            return fail(ErrorKind::invalid_argument, "{} named '{}' has the declared signature:{}",
                        fitting.empty() ? "no kernel" : "more than one kernel", name, all);
        }
        ACCEL_TRY(const LoadedKernel* kernel, loaded_.find(*fitting.front()));
        return std::shared_ptr<const LoadedKernel>(device_, kernel);
    }

    [[nodiscard]] Result<OwnedBytes> global(std::string_view name) const override {
        for (const KernelRecord* record : listed_.globals) {
            if (comparable_name(record->name) == comparable_name(name)) {
                return loaded_.find_global(*record, record->global.bytes, device_);
            }
        }
        return fail(ErrorKind::invalid_argument, "{} has no ACCEL_GLOBAL({})", file_.name, name);
    }

private:
    const KernelFile& file_;
    EmbeddedKernels& loaded_;
    std::shared_ptr<void> device_;
    Listing listed_;
    std::vector<std::string> names_;
    std::string description_;
};

} // namespace

Result<std::unique_ptr<ModuleCode>> load_listed(const KernelFile& file, EmbeddedKernels& kernels,
                                                std::shared_ptr<void> device) {
    auto code = std::make_unique<ListedCode>(file, kernels, std::move(device));
    ACCEL_TRY(code->load());
    return std::unique_ptr<ModuleCode>(std::move(code));
}

} // namespace accel::detail
