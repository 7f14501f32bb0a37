#include "text.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace accel::python {
namespace {

struct TextQueue {
    std::mutex mutex;
    std::condition_variable wakeup;
    std::string text;
    bool is_stopping = false;
    std::thread writer;

    /// Keeps the pieces in order, though a write lets other threads run. Nobody waits for it with
    /// the GIL.
    std::recursive_mutex writing;
    /// In bytes, with those that are being written.
    std::atomic<std::size_t> unwritten = 0;
};

/// Never destroyed, since a kernel may print while the process ends.
TextQueue* text_queue = new TextQueue;

void write_while_kernels_run(TextQueue& queue) {
    for (;;) {
        std::unique_lock lock(queue.mutex);
        queue.wakeup.wait(lock, [&] { return queue.is_stopping || !queue.text.empty(); });
        if (queue.is_stopping) {
            return;
        }
        lock.unlock();
        const nb::gil_scoped_acquire gil;
        try {
            write_text();
        } catch (nb::python_error& error) {
            error.discard_as_unraisable("writing a kernel's text");
        }
    }
}

} // namespace

void queue_text(std::string_view text) {
    TextQueue& queue = *text_queue;
    const std::lock_guard lock(queue.mutex);
    queue.text += text;
    queue.unwritten += text.size();
    if (!queue.writer.joinable() && !queue.is_stopping) {
        queue.writer = std::thread(write_while_kernels_run, std::ref(queue));
    }
    queue.wakeup.notify_one();
}

void write_text() {
    TextQueue& queue = *text_queue;
    if (queue.unwritten == 0) [[likely]] {
        return;
    }
    std::unique_lock writing(queue.writing, std::defer_lock);
    std::string text;
    {
        const ReleasedGil released;
        writing.lock();
        const std::lock_guard lock(queue.mutex);
        text.swap(queue.text);
    }
    const std::shared_ptr<void> written(nullptr, [&](void*) { queue.unwritten -= text.size(); });
    const nb::object out = nb::module_::import_("sys").attr("stdout");
    if (!text.empty() && !out.is_none()) {
        out.attr("write")(to_str(text));
        out.attr("flush")();
    }
}

void stop_writing_text() {
    TextQueue& queue = *text_queue;
    const ReleasedGil released;
    std::unique_lock lock(queue.mutex);
    queue.is_stopping = true;
    queue.wakeup.notify_one();
    lock.unlock();
    if (queue.writer.joinable()) {
        queue.writer.join();
    }
}

void forget_text() { text_queue = new TextQueue; }

} // namespace accel::python
