// Code that other compilers built: PTX, cubins and fatbins, AMD code objects and offload bundles,
// alone or inside a host's object, program or library. <accel/jit.hpp> also gives a Module.
#pragma once

#include <accel/detail/parameter.hpp>
#include <accel/launch.hpp>

namespace accel {

/// For the driver's compiler, which turns PTX into machine code.
struct JitOptions {
    /// 0 to 4.
    int optimization = 4;
    /// For each thread; 0 leaves it to the compiler.
    int max_registers = 0;
    bool line_info = false;
};

namespace detail {

struct KernelState;
struct LinkerState;

/// `kernel` is null for a Kernel that has been moved from.
Result<> launch(const Stream* stream, const KernelState* kernel, const LaunchSize& size,
                const void* const* arguments, Bindings& bindings);
KernelAttributes attributes(const KernelState* kernel);
Result<std::uint32_t> occupancy(const KernelState* kernel, Block block, std::size_t shared_bytes);

} // namespace detail

template <class Signature>
class Kernel;

/// A kernel of a Module, which it keeps alive. It takes arguments as accel::run does.
template <class... Parameters>
class Kernel<void(Parameters...)> {
    static_assert((detail::check_parameter<Parameters>() && ...));
    static_assert(!(detail::HostParameter<Parameters>::is_function || ...),
                  "only the kernels of accel_add_kernels can take a HostFunction");

public:
    template <class... Args>
    Result<> run(const detail::LaunchSize& size, Args&&... args) const {
        return submit(nullptr, size, std::forward<Args>(args)...);
    }

    template <class... Args>
    Result<> launch(const Stream& stream, const detail::LaunchSize& size, Args&&... args) const {
        return submit(&stream, size, std::forward<Args>(args)...);
    }

    [[nodiscard]] KernelAttributes attributes() const { return detail::attributes(state_.get()); }

    /// How many such blocks one compute unit can run at once.
    Result<std::uint32_t> occupancy(Block block, std::size_t shared_bytes = 0) const {
        return detail::occupancy(state_.get(), block, shared_bytes);
    }

private:
    friend detail::Access;
    friend class Module;
    using Arguments = detail::Pack<std::remove_cvref_t<Parameters>...>;

    explicit Kernel(std::shared_ptr<detail::KernelState> state) : state_(std::move(state)) {}

    /// The last one is not counted: it keeps the array from being empty.
    static constexpr detail::Parameter parameters[] = {
        detail::describe_parameter<std::remove_cvref_t<Parameters>>()..., {}};

    template <class... Args>
    Result<> submit(const Stream* stream, const detail::LaunchSize& size, Args&&... args) const {
        const auto launch_with = [&](const Arguments& arguments, detail::Bindings& bindings) {
            return detail::apply(
                [&](const auto&... values) {
                    // The first is thus always that of the whole Pack.
                    const void* const addresses[] = {&values..., &arguments};
                    return detail::launch(stream, state_.get(), size, addresses, bindings);
                },
                arguments);
        };
        return detail::with_arguments(static_cast<Arguments*>(nullptr), launch_with,
                                      std::forward<Args>(args)...);
    }

    std::shared_ptr<detail::KernelState> state_;
};

/// An image that `accel_add_kernels(target PREBUILT name file)` embedded. See ACCEL_PREBUILT.
struct Prebuilt {
    const detail::KernelFile* file;
};

/// Loaded code. Dropping the last thing that refers to it waits for its kernels.
class Module {
public:
    /// Of several images in one file, the best for the device is loaded. Of several translation
    /// units, each is loaded when one of its kernels or globals is first asked for.
    static Result<Module> load_file(const Device& device, const std::string& path,
                                    JitOptions options = {});
    /// The bytes are copied.
    static Result<Module> load(const Device& device, std::span<const std::byte> image,
                               JitOptions options = {});
    static Result<Module> load(const Device& device, std::string_view image,
                               JitOptions options = {});
    static Result<Module> load(const Device& device, Prebuilt image, JitOptions options = {});

    /// The code that was chosen: "sm_90 cubin", "sm_80 PTX".
    [[nodiscard]] std::string image() const;
    /// The kernels' symbols. One that several translation units define ends in '@' and a number.
    [[nodiscard]] std::vector<std::string> kernels() const {
        const std::span<const std::string> all = symbols();
        return {all.begin(), all.end()};
    }

    /// Finds a kernel by its symbol or its plain C++ name, such as "blas::axpy<float>", and checks
    /// the signature against the image. A Span stands for one parameter that holds a pointer and a
    /// length, or for those two as separate parameters.
    template <class Signature>
    Result<Kernel<Signature>> kernel(std::string_view name) const {
        const auto& parameters = Kernel<Signature>::parameters;
        ACCEL_TRY(auto state, find_kernel(name, {parameters, std::size(parameters) - 1}));
        return detail::Access::make<Kernel<Signature>>(std::move(state));
    }

    /// A global variable, as one T or an array of them.
    template <class T>
    Result<View<T>> global(std::string_view name) const {
        ACCEL_TRY(auto bytes, find_global(name, sizeof(T)));
        return detail::Access::make<View<T>>(std::move(bytes));
    }

private:
    friend detail::Access;
    explicit Module(std::shared_ptr<detail::ModuleState> state) : state_(std::move(state)) {}

    [[nodiscard]] std::span<const std::string> symbols() const;
    Result<std::shared_ptr<detail::KernelState>>
    find_kernel(std::string_view name, std::span<const detail::Parameter> parameters) const;
    Result<detail::OwnedBytes> find_global(std::string_view name, std::size_t element_size) const;

    std::shared_ptr<detail::ModuleState> state_;
};

/// Joins PTX and relocatable cubins into one Module. Errors carry the compiler's log.
class Linker {
public:
    explicit Linker(Device device, JitOptions options = {})
        : device_(std::move(device)), options_(options) {}

    Result<> add_file(const std::string& path);
    /// `name` appears in errors.
    Result<> add(std::span<const std::byte> image, std::string name = "input");
    Result<> add(std::string_view image, std::string name = "input");
    Result<Module> link() const;

private:
    Device device_;
    JitOptions options_;
    /// Never changed once made, so that copies of a Linker can share it.
    std::shared_ptr<const detail::LinkerState> state_;
};

} // namespace accel

/// At namespace scope, declares `name` as an accel::Prebuilt for Module::load.
#define ACCEL_PREBUILT(name)                                                                       \
    extern "C" const ::accel::detail::KernelFile accel_prebuilt_##name;                            \
    inline constexpr ::accel::Prebuilt name { &accel_prebuilt_##name }
