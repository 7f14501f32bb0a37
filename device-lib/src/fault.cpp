// Writing a launch's FaultRecord and ending the thread.
#include "ring.hpp"

#include <accel/panic.hpp>

namespace accel::detail {
namespace {

/// Keeps the end of a long path, which says the most.
[[gnu::always_inline]] inline void copy_file_name(FaultRecord& record, const char* file) {
    u32 length = 0;
    while (file[length] != '\0') {
        ++length;
    }
    constexpr u32 room = sizeof record.file - 1;
    const char* from = file + (length > room ? length - room : 0);
    char* to = record.file;
    while ((*to++ = *from++) != '\0') {
    }
}

/// Null unless this is the launch's first thread to fail.
[[gnu::always_inline]] inline FaultRecord* write_record(Context& context, u32 launch, u32 kernel,
                                                        Fault fault, Place place, u64 a, u64 b) {
    require_stack_room();
    launch = launch_number(context, launch);
    if (atomic_load(context.failed_kernel) != kernel) {
        atomic_store(context.failed_kernel, kernel);
    }
    if (atomic_load(context.failed_launch) == launch ||
        atomic_exchange(context.failed_launch, launch) == launch) {
        return nullptr;
    }
    const u64 ticket = take_ticket(context.faults);
    auto& record = *reinterpret_cast<FaultRecord*>(slot_of(context.faults, ticket));
    record.launch = launch;
    record.kernel = kernel;
    record.fault = fault;
    record.line = place.line;
    record.a = a;
    record.b = b;
    record.message_words = 0;
    copy_file_name(record, place.file);
    record.block = target::block_index();
    record.thread = target::thread_index();
    publish(record.published, ticket);
    return &record;
}

} // namespace

[[gnu::noinline]] void report_fault(Context* context, u32 launch, u32 kernel, Fault fault,
                                    const char* file, u32 line, u64 a, u64 b) {
    const Peers peers;
    write_record(*context, launch, kernel, fault, {file, line}, a, b);
    // On AMD the first lane to end takes the wave with it, so the others wait for the writer.
    target::converge(peers.mask());
    target::end_thread();
}

#if !ACCEL_DETAIL_GPU
void fail_launch(const CpuBlock& block, Fault fault, u64 a) noexcept {
    target::cpu_thread = {&block, block.first};
    const LaunchHeader& header = block.header;
    write_record(*header.context, header.launch, header.kernel, fault, nowhere, a, 0);
}
#endif

[[gnu::noinline]] bool begin_panic(Message& message, const char* file, u32 line) {
    const LaunchHeader header = target::launch();
    message.fault = write_record(*header.context, header.launch, header.kernel, Fault::message,
                                 {file, line}, 0, 0);
    return message.fault != nullptr;
}

[[gnu::noinline]] void end_panic(Message& message) {
    const Peers peers;
    if (message.fault != nullptr) {
        fence<Scope::system>(Order::release);
    }
    target::converge(peers.mask());
    target::end_thread();
}

} // namespace accel::detail
