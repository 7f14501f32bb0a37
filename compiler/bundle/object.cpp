#include "bundle/object.hpp"

#include "targets/target.hpp"

#include <accel/detail/registry.hpp>

namespace accel::cc {
namespace {

struct Bundle {
    std::string bytes;
    u64 images_start;
};

Bundle pack_bundle(Manifest& manifest, const Strings& images) {
    std::string code;
    for (const auto& [image, bytes] : llvm::zip(manifest.images, images)) {
        image.offset = code.size();
        image.bytes = bytes.size();
        code += bytes;
        code.resize(align_in_bundle(code.size() + 1));
    }
    std::string encoded;
    encode(manifest, encoded);
    const u64 images_start = align_in_bundle(sizeof(BundleHeader) + encoded.size());
    const BundleHeader header{.manifest_bytes = static_cast<u32>(encoded.size()),
                              .bytes = images_start + code.size()};
    std::string bytes =
        std::string(reinterpret_cast<const char*>(&header), sizeof header) + encoded;
    bytes.resize(images_start);
    return {bytes + code, images_start};
}

llvm::GlobalVariable* add_constant(llvm::Module& module, StringRef name, llvm::Constant* value) {
    auto* constant = new llvm::GlobalVariable(module, value->getType(), true,
                                              llvm::GlobalValue::ExternalLinkage, value, name);
    constant->setVisibility(llvm::GlobalValue::HiddenVisibility);
    return constant;
}

void add_table(llvm::Module& module, StringRef name, llvm::ArrayRef<llvm::Constant*> pointers) {
    auto* const type =
        llvm::ArrayType::get(llvm::PointerType::get(module.getContext(), 0), pointers.size());
    add_constant(module, name, llvm::ConstantArray::get(type, pointers));
}

} // namespace

std::string bundle_as_object(Manifest& manifest, const Strings& images, const Strings& records,
                             const llvm::Triple& host, llvm::LLVMContext& context) {
    const auto machine = make_machine(host.str(), "", "");
    llvm::Module module("bundle", context);
    module.setTargetTriple(triple_named(host.str()));
    module.setDataLayout(machine->createDataLayout());
    // One object without these marks would cost the whole program its control-flow protection.
    for (const char* mark : {"cf-protection-branch", "cf-protection-return",
                             "branch-target-enforcement", "sign-return-address"}) {
        module.addModuleFlag(llvm::Module::Min, mark, 1);
    }

    const Bundle packed = pack_bundle(manifest, images);
    llvm::GlobalVariable* bundle = add_constant(
        module, "accel_bundle", llvm::ConstantDataArray::getString(context, packed.bytes, false));
    bundle->setSection(bundle_section);
    bundle->setAlignment(llvm::Align(bundle_alignment));

    llvm::IRBuilder<> builder(context);
    const auto address_at = [&](u64 offset) {
        return cast<llvm::Constant>(builder.CreateConstInBoundsGEP1_64(
            builder.getInt8Ty(), bundle, packed.images_start + offset));
    };
    static_assert(sizeof(EmbeddedImage) == 3 * sizeof(void*));
    std::vector<llvm::Constant*> table;
    for (const ImageManifest& image : manifest.images) {
        table.insert(table.end(),
                     {builder.CreateGlobalString(image.target, "target", 0, &module),
                      address_at(image.offset), address_at(image.offset + image.bytes)});
    }
    add_table(module, "accel_images", table);

    table.clear();
    for (const std::string& symbol : records) {
        table.push_back(
            symbol.empty()
                ? llvm::Constant::getNullValue(builder.getPtrTy())
                : cast<llvm::Constant>(
                      module.getOrInsertFunction(symbol, builder.getPtrTy()).getCallee()));
    }
    add_table(module, "accel_records", table);
    return generate_code(module, *machine, llvm::CodeGenFileType::ObjectFile);
}

} // namespace accel::cc
