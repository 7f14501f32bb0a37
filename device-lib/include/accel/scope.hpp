#pragma once

namespace accel {

/// The threads with which an atomic operation or a fence synchronises.
enum class Scope {
    block,
    device,
    /// The host and other devices too.
    system,
};

/// As std::memory_order.
enum class Order {
    relaxed = __ATOMIC_RELAXED,
    acquire = __ATOMIC_ACQUIRE,
    release = __ATOMIC_RELEASE,
    acq_rel = __ATOMIC_ACQ_REL,
    seq_cst = __ATOMIC_SEQ_CST,
};

} // namespace accel
