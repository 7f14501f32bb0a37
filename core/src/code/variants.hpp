// Choosing, for each launch, the fastest form of a kernel that is valid for it.
#pragma once

#include "base/spin_lock.hpp"
#include "hal/code.hpp"

#include <accel/detail/manifest.hpp>

#include <deque>

namespace accel::detail {

struct Geometry {
    Dim3 grid;
    Dim3 block;
    u32 shared_bytes = 0;
    /// 0 for an empty launch.
    u64 threads = 0;
};

/// What the environment variable ACCEL_VARIANTS asks for.
struct VariantSettings {
    bool is_off = false;
    /// A launch takes a valid variant even if it is too small to gain by that.
    bool is_eager = false;
    bool reports = false;

    static Result<VariantSettings> from_environment();
};

/// What the driver is to launch.
struct Form {
    FunctionHandle handle;
    Dim3 grid;
    /// For LaunchHeader::blocks_asked.
    u32 blocks_asked;
    bool may_start_early;
};

/// One variant on one device. Any thread may use it.
class Variant {
public:
    Variant(const VariantManifest& listed, FunctionHandle function, const FunctionFacts& known,
            u64 fewest_threads)
        : manifest(listed), handle(function), facts(known), fewest_threads_(fewest_threads),
          values_(listed.condition.steps.size()) {}

    /// Why the launch cannot take this variant, or null if it can.
    const char* objection(const Geometry& geometry, const LaunchFacts& launch,
                          bool reaches_host) const;
    [[nodiscard]] Form form(Dim3 grid) const;

    const VariantManifest& manifest;
    const FunctionHandle handle;
    const FunctionFacts facts;

private:
    [[nodiscard]] bool has_last_inputs(const LaunchFacts& launch) const;

    u64 fewest_threads_;
    /// The last evaluation. Before the first, its inputs are empty and so match no launch.
    mutable SpinLock lock_;
    mutable std::vector<Interval> values_;
    mutable const Requirement* unmet_ = nullptr;
};

/// A kernel's variants, fastest first. Once they are added, any thread may use it.
class Variants {
public:
    void add(const VariantManifest& manifest, FunctionHandle handle, const FunctionFacts& facts,
             u64 fewest_threads) {
        variants_.emplace_back(manifest, handle, facts, fewest_threads);
    }

    /// Returns null for the general form.
    const Variant* choose(const std::string& kernel, const Geometry& geometry,
                          const void* arguments, bool reaches_host) const;

    [[nodiscard]] auto begin() const { return variants_.begin(); }
    [[nodiscard]] auto end() const { return variants_.end(); }

    /// Tell the standard error of each launch whose choice differs from the last one's.
    bool reports = false;

private:
    void report(std::string line) const;

    std::deque<Variant> variants_;
    mutable SpinLock report_lock_;
    mutable std::string last_report_;
};

} // namespace accel::detail
