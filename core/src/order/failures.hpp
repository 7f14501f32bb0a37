// Who learns of a stream's failures, and when. docs/guarantees.md states the rule for users.
#pragma once

#include "base/function_ref.hpp"
#include "base/threads.hpp"
#include "order/position.hpp"

#include <accel/result.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace accel::detail {

/// The failures of one stream's work that someone has yet to be told of. The first call that meets
/// a failure returns it. If that was not a call of its author, the thread that enqueued the work,
/// the failure stays owed to the author. Any thread may call this, and it never calls the driver.
class Failures {
public:
    /// The positions from `first` to `last`, of which `includes` may leave some out.
    struct Selection {
        Position first;
        Position last;
        FunctionRef<bool(Position)> includes;
    };

    /// What a Future covers, and its outcome. It stays in place between open() and close().
    struct Coverage {
        ThreadId maker = 0;
        /// It covers all work after `after` up to `last`, and its maker's work after `own_after`.
        Position own_after = 0;
        Position after = 0;
        Position last = 0;
        /// The first failure of its work that another call has returned.
        std::optional<std::pair<Position, Error>> kept;
    };

    /// Notes that this thread enqueues the work at `position`. Calls must not overlap. The work up
    /// to `reached` has ended.
    void note_author(Position position, Position reached) {
        if (const ThreadId author = this_thread_id(); author != last_author_) [[unlikely]] {
            change_author(author, position, reached);
        }
    }

    /// One error is kept for each piece of work. A panic matters most, and a callback's least.
    void add(Position position, Error error);
    [[nodiscard]] bool any() const { return any_.load(std::memory_order_acquire); }
    [[nodiscard]] bool any_for_this_thread();

    /// These three return the first failure that `reader`, or else this thread, is to be told of.
    /// The later ones that they meet are counted in its message. The work must have ended.
    Result<> take(const Selection& selection, ThreadId reader);
    Result<> take_through(Position last);
    Result<> take(Coverage& coverage);

    /// Gives a future the work since the last future or wait.
    void open(Coverage& coverage, Position last);
    void close(const Coverage& coverage);

private:
    struct Failure {
        Error error;
        ThreadId author;
    };

    /// Failures of one author that others were told of: the first, and where they all lie.
    struct Debt {
        Error error;
        Position first;
        Position last;
        std::size_t count;
    };

    struct AuthorRun {
        Position first;
        ThreadId author;
    };

    class Report;

    void change_author(ThreadId author, Position position, Position reached);
    [[nodiscard]] ThreadId author_of(Position position) const;
    void pay_debt(ThreadId reader, const Selection& selection, Report& report);
    void report_untold(ThreadId reader, const Selection& selection, Report& report);
    void update_any() { any_ = !untold_.empty() || !debts_.empty(); }

    ThreadId last_author_ = 0;
    std::atomic<bool> any_ = false;

    std::mutex mutex_;
    std::vector<AuthorRun> authors_;
    std::map<Position, Failure> untold_;
    std::map<ThreadId, Debt> debts_;
    /// By their last positions.
    std::map<Position, Coverage*> futures_;
    /// Where the last future or wait ended, and its thread.
    Position covered_ = 0;
    ThreadId covered_by_ = 0;
};

} // namespace accel::detail
