// The device library as host code sees it, when it calls a function that it shares with a kernel.
// It acts as a launch of one thread: text goes to the standard output, and a failure throws. Where
// a kernel on the CPU has called that host code, all but the text belongs to the kernel's thread. A
// lambda on the CPU is itself host code, and its text is the kernel's too.
#include "base/errors.hpp"
#include "base/threads.hpp"
#include "services/faults.hpp"
#include "services/print/renderer.hpp"
#include "services/print/sink.hpp"

#include <accel/kernel.hpp>

#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <thread>

// <cassert> declares it only without NDEBUG.
extern "C" [[gnu::noreturn]] void __assert_fail(const char* condition, const char* file,
                                                unsigned line, const char* function) noexcept;

namespace accel::detail {
namespace {

constexpr CpuBlock lone_thread = [] {
    CpuBlock block;
    block.header.threads = 1;
    return block;
}();

struct HostMessage {
    std::vector<u64> words;
    Place place{};
};

HostMessage& collected(Message& message) {
    if (message.host == nullptr) {
        message.host = new HostMessage;
    }
    return *static_cast<HostMessage*>(message.host);
}

std::string finish(Message& message) {
    const std::unique_ptr<HostMessage> whole(&collected(message));
    TextBuffer text;
    Renderer().render(whole->words, text);
    return fmt::to_string(text);
}

[[noreturn]] void throw_panic(Place place, std::string_view text) {
    throw_error(
        fail(ErrorKind::panic, "host code panicked at {}:{}: {}", place.file, place.line, text));
}

/// A thread ends without unwinding, so its last words must own no memory.
class LastWords {
public:
    explicit LastWords(std::string_view text) : length_(text.copy(text_.data(), text_.size())) {}

    /// It does not return.
    void panic(Place place) const {
        running_kernel->panic(text_.data(), length_, place.file, place.line);
    }

private:
    std::array<char, sizeof(FaultRecord::message)> text_;
    std::size_t length_ = 0;
};

[[noreturn]] void throw_outside_kernel(std::string_view what) {
    throw_error(fail(ErrorKind::invalid_argument, "{} exists only in a kernel", what));
}

} // namespace

namespace target {

CpuThread& this_thread() noexcept {
    static CpuThread alone{&lone_thread, 0};
    return running_kernel != nullptr ? running_kernel->this_thread() : alone;
}

u64 wait_at(Collective collective) {
    if (running_kernel != nullptr) {
        return running_kernel->wait_at(collective);
    }
    const bool is_ballot = collective.kind == Collective::Kind::ballot;
    return is_ballot ? collective.value & collective.lanes : collective.value;
}

void end_thread() { throw_outside_kernel("a thread that can be ended"); }

void* shared_array(std::size_t bytes, std::size_t alignment, SharedKey key, Place place) {
    if (running_kernel == nullptr) {
        throw_outside_kernel("shared memory");
    }
    return running_kernel->shared_array(bytes, alignment, key, place.file, place.line);
}

void pause(u32) { std::this_thread::yield(); }

} // namespace target

void put(Message& message, u64 word) { collected(message).words.push_back(word); }

void put_bytes(Message& message, const char* text, u64 length) {
    std::vector<u64>& words = collected(message).words;
    const std::size_t start = words.size();
    words.resize(start + (length + 7) / 8);
    std::copy_n(text, length, reinterpret_cast<char*>(words.data() + start));
}

void end_text(Message& message) {
    const std::string text = finish(message);
    if (running_kernel != nullptr && running_kernel->print != nullptr) {
        running_kernel->print(text.data(), text.size());
    } else {
        write_to_stdout(text).value();
    }
}

bool begin_panic(Message& message, const char* file, u32 line) {
    collected(message).place = {file, line};
    return true;
}

void end_panic(Message& message) {
    const Place place = collected(message).place;
    if (running_kernel != nullptr) {
        const LastWords words(finish(message));
        words.panic(place);
    }
    throw_panic(place, finish(message));
}

void report_fault(Context*, u32, u32, Fault fault, const char* file, u32 line, u64 a, u64 b) {
    if (running_kernel != nullptr) {
        running_kernel->fail(fault, file, line, a, b);
    }
    throw_panic({file, line}, fault_text(fault, a, b));
}

/// accel/detail/lambda_kernel.hpp declares it.
void run_host_threads(decltype(CpuKernel::run) run, const CpuBlock& block, const void* arguments,
                      u64 begin, const u64& end) {
    std::optional<LastWords> thrown;
    try {
        run(block, arguments, begin, end);
        return;
    } catch (const std::exception& exception) {
        thrown.emplace(exception.what());
    } catch (...) {
        thrown.emplace("an exception was thrown");
    }
    thrown->panic({"", 0});
}

/// accel_add_sources makes `assert` call this.
extern "C" [[noreturn]] void accel_assert_fail(const char* condition, const char* file,
                                               unsigned line, const char* function) noexcept {
    if (running_kernel != nullptr) {
        panic_at({file, line}, "assertion failed: {}", condition);
    }
    __assert_fail(condition, file, line, function);
}

u64 open_call(Calls&) { throw_outside_kernel("a HostFunction"); }

// Kernel code on the CPU has its own malloc, and reaches the host's through these.

void* host_allocate(std::size_t bytes, std::size_t alignment) {
    void* address = nullptr;
    return posix_memalign(&address, std::max(alignment, sizeof(void*)), bytes) == 0 ? address
                                                                                    : nullptr;
}

void host_free(void* address) { std::free(address); }

} // namespace accel::detail
