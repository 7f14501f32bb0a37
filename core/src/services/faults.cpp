#include "services/faults.hpp"

#include "base/errors.hpp"
#include "services/print/renderer.hpp"

namespace accel::detail {
namespace {

std::string message_text(const FaultRecord& record) {
    const u64 room = std::size(record.message);
    if (record.message_words == 0) {
        return "its message could not be formatted";
    }
    TextBuffer text;
    Renderer().render({record.message, std::min(record.message_words, room)}, text);
    std::string message = fmt::to_string(text);
    if (record.message_words > room) {
        message = message.substr(0, message.rfind("[accel cannot")) + "... (cut short)";
    }
    return message;
}

std::string position_text(Dim3 at) { return to_text("({}, {}, {})", at.x, at.y, at.z); }

} // namespace

std::string fault_text(Fault fault, u64 a, u64 b) {
    switch (fault) {
    case Fault::index_out_of_range:
        return to_text("index {} is out of range for size {}", static_cast<std::int64_t>(a), b);
    case Fault::part_out_of_range:
        return to_text("a part that ends at {} is out of range for size {}", a, b);
    case Fault::heap_exhausted:
        return to_text("the heap of {} cannot give {} more bytes: raise its size with "
                       "Device::set_heap",
                       size_text(b), a);
    case Fault::bad_free:
        return to_text("{:#x} is freed twice, or is not a block of the heap", a);
    case Fault::stuck_barrier:
        return "this barrier can never complete: other threads of the block wait somewhere else";
    case Fault::stuck_wave:
        return "this wave operation can never complete: lanes of its mask wait somewhere else";
    case Fault::shared_exhausted:
        return to_text("{} bytes of shared memory are needed, and a block has {}", a, b);
    case Fault::stack_overflow:
        return to_text("stack overflow: a thread has {} of stack on the CPU. Recurse less deeply, "
                       "or move large local arrays to the heap",
                       size_text(a));
    case Fault::static_cycle:
        return "the initialiser of a function's static can never finish: it needs that same "
               "static, or waits for a thread that does";
    case Fault::out_of_memory:
        return to_text("each thread that waits at a barrier or a wave operation needs {} of "
                       "address space. Use smaller blocks, or raise the process's memory limit",
                       size_text(a));
    case Fault::unsound_variant:
        return to_text("accel has wrongly dropped the check of index {} for size {}. Please report "
                       "this, and meanwhile set ACCEL_VARIANTS=off",
                       static_cast<std::int64_t>(a), b);
    case Fault::view_not_captured:
        return "a View can be indexed only in a kernel, by a lambda that has captured it by value. "
               "On the host, use read() or download()";
    case Fault::no_order:
        return "the comparator is not a strict weak order for these keys. Is one of them a NaN?";
    case Fault::abandoned:
        return "an earlier launch has failed, so the sort cannot go on";
    case Fault::partial_vector:
        return to_text("{} elements do not make whole vectors of {}", a, b);
    case Fault::unaligned:
        return to_text("the address {:#x} is not aligned to {} bytes", a, b);
    case Fault::partial_wave:
        return to_text("matrix operations need whole waves, and {} threads are no multiple of {}",
                       a, b);
    case Fault::not_cooperative:
        return "a grid barrier needs a launch whose blocks all run at once: pass "
               "accel::Cooperative in place of the Shape";
    case Fault::stuck_grid:
        return "this grid barrier can never complete: another block has ended";
    case Fault::bad_warp_width:
        return to_text("a width of {} lanes is no power of two up to 32",
                       static_cast<std::int64_t>(a));
    case Fault::wrong_texel:
        return "this access does not fit the texture's rank, type of texel or filter";
    default:
        return "the kernel overwrote the record of its failure";
    }
}

Error fault_error(const FaultRecord& record, std::string_view kernel, std::string_view thrown) {
    if (record.fault == Fault::out_of_memory) {
        return fail(ErrorKind::out_of_memory, "kernel {} was cut short for lack of memory: {}",
                    kernel, fault_text(record.fault, record.a, record.b));
    }
    const bool in_host_call = record.fault == Fault::host_call_failed;
    const std::string text = in_host_call ? to_text("a host function threw: {}", thrown)
                             : record.fault == Fault::message
                                 ? message_text(record)
                                 : fault_text(record.fault, record.a, record.b);
    std::string_view file(record.file, sizeof record.file);
    file = file.substr(0, file.find('\0'));
    const std::string place = record.line == 0 ? (file.empty() ? "" : to_text(" at {}", file))
                                               : to_text(" at {}:{}", file, record.line);
    return fail(in_host_call ? ErrorKind::callback : ErrorKind::panic,
                "kernel {} {}{} in block {}, thread {}: {}", kernel,
                in_host_call ? "failed" : "panicked", place, position_text(record.block),
                position_text(record.thread), text);
}

} // namespace accel::detail
