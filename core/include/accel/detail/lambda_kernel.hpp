// Kernels that no ACCEL_KERNEL declares: instances of a function template for a user's lambda.
//
// accel_add_sources compiles a whole file once as host code, and once more for each GPU and for the
// CPU's variants. Each pass meets the same calls of lambda_record. In the first, that makes the
// KernelRecord, whose CPU form is plain host code. In the others it makes the entry.
//
//   ACCEL_DETAIL_LAMBDAS        names the file's LambdaFile
//   ACCEL_DETAIL_STABLE_NAMES   clang compiles every pass, and can give a lambda one name in all
#pragma once

#include <accel/launch.hpp>

namespace accel::detail {

/// How a kernel came to be: it runs the user's Function, in blocks of at most MaxThreads if that is
/// not 0. Errors and profilers show the label, or else where the function is.
template <class Function, u32 MaxThreads = 0, Name Label = "">
struct Origin {
    using Type = Function;
    static constexpr u32 max_threads = MaxThreads;
    static constexpr auto label = Label;
};

/// Has the type's name, after a "= " and before a last "]".
template <class T>
consteval const char* text_with_name() {
    return __PRETTY_FUNCTION__;
}

#ifdef ACCEL_DETAIL_STABLE_NAMES
/// The first name tells lambdas apart by their order, and the second by their lines. An #if that
/// hides one from a pass then cannot make a launch run another.
template <auto F, class From>
consteval u64 lambda_key() {
    using Both = Pack<Function<F>*, From>;
    return hash(hash(0, __builtin_sycl_unique_stable_name(Both)), text_with_name<Both>());
}
#endif

#if ACCEL_DETAIL_HAS_MARKERS

/// Follows accel_begin_kernel, with the label and two spellings of the function's type.
extern "C" void accel_name_kernel(const char* label, const char* symbol, const char* text) noexcept;

#ifdef ACCEL_DETAIL_STABLE_NAMES
// clang reads the file as it would OpenMP's, and so emits only what the entries reach.
#if ACCEL_DETAIL_GPU
#pragma omp begin declare target
#endif
template <auto F, u64 Key, class Function, u32 MaxThreads, Name Label>
struct LambdaEntry {
    ACCEL_DETAIL_RUN(ArgumentsOf<F>) {
        if (accel_quantity32(Quantity::is_launched) != 0) {
            accel_begin_kernel(Key, 0, MaxThreads, reinterpret_cast<const void*>(F));
            accel_name_kernel(Label.text, __builtin_sycl_unique_stable_name(Function),
                              text_with_name<Function>());
            call_inlined<F>(arguments);
        }
    }
};
#if ACCEL_DETAIL_GPU
#pragma omp end declare target
#endif
#endif

template <auto F, class From>
const KernelRecord& lambda_record() {
#ifdef ACCEL_DETAIL_STABLE_NAMES
    // On the CPU a bounded kernel runs in blocks of one thread, which gain nothing by a variant.
    if constexpr (ACCEL_DETAIL_GPU || From::max_threads == 0) {
        static_assert(is_kept(&LambdaEntry<F, lambda_key<F, From>(), typename From::Type,
                                           From::max_threads, From::label>::run));
    }
#endif
    __builtin_unreachable();
}

#elif defined(ACCEL_DETAIL_LAMBDAS)

extern "C" [[gnu::visibility("hidden")]] const LambdaFile ACCEL_DETAIL_LAMBDAS;

/// Calls `run` with the rest. An exception from it is a panic of the thread that threw.
void run_host_threads(decltype(CpuKernel::run) run, const CpuBlock& block, const void* arguments,
                      u64 begin, const u64& end);

template <auto F>
void run_lambda_threads(const CpuBlock& block, const void* arguments, u64 begin, const u64& end) {
    run_host_threads(&run_threads<F>, block, arguments, begin, end);
}

template <class From>
inline constexpr auto lambda_name = [] {
    if constexpr (From::label.text[0] != '\0') {
        return From::label;
    } else {
        constexpr std::string_view text = text_with_name<typename From::Type>();
        constexpr std::size_t start = text.find("= ") + 2;
        char name[text.size() - start] = {};
        text.copy(name, sizeof name - 1, start);
        return Name<sizeof name>(name);
    }
}();

template <auto F, class From>
const KernelRecord& lambda_record() {
#ifdef ACCEL_DETAIL_STABLE_NAMES
    constexpr u64 key = lambda_key<F, From>();
    static_assert(is_kept(&host_arguments<key, 0, ArgumentsOf<F>>));
#else
    static_assert(check_captures<typename From::Type>());
    // With no manifest to search, it only has to spread the kernels over core's cache.
    constexpr u64 key = hash(name_hash<F>(), text_with_name<From>());
#endif
    static const KernelRecord record{
        key,
        0,
        lambda_name<From>.text,
        From::max_threads,
        ACCEL_DETAIL_LAMBDAS.file,
        {&run_lambda_threads<F>, sizeof(ArgumentsOf<F>), ACCEL_DETAIL_LAMBDAS.runtime}};
    return record;
}

#else

// Only code that is emitted is refused, so a plain source can share a header that has a launch.
[[gnu::error("accel has no kernel for this lambda, operator or type. Pass this file to "
             "accel_add_sources in place of target_sources. Or else, for a transform, a reduce or "
             "a scan, write ACCEL_TRANSFORM(Op, Out, In...), ACCEL_REDUCE(T, Op) or "
             "ACCEL_SCAN(T, Op) in a kernel file, and include it here")]] const KernelRecord&
missing_kernel();

template <auto F, class From>
const KernelRecord& lambda_record() {
    return missing_kernel();
}

#endif

/// Launches F, which need not be declared.
template <auto F, class From, class... Args>
Result<> launch_any(Destination destination, const LaunchSize& size, Args&&... args) {
    const auto submit = [&](const ArgumentsOf<F>& values, Bindings& bindings) {
        if constexpr (Declared<F>) {
            return launch(destination, record<F>(), size, &values, bindings);
        } else {
            return launch(destination, lambda_record<F, From>(), size, &values, bindings);
        }
    };
    return detail::with_arguments(static_cast<ArgumentsOf<F>*>(nullptr), submit,
                                  std::forward<Args>(args)...);
}

} // namespace accel::detail
