#include "order/failures.hpp"

#include "base/errors.hpp"

#include <algorithm>

namespace accel::detail {
namespace {

constexpr auto every_position = [](Position) { return true; };

} // namespace

/// The earliest of the failures that one call meets, and how many there are.
class Failures::Report {
public:
    void add(Position position, const Error& error, std::size_t count = 1) {
        if (count_ == 0 || position < position_) {
            position_ = position;
            error_ = error;
        }
        count_ += count;
    }

    [[nodiscard]] Result<> result() const {
        if (count_ <= 1) {
            return count_ == 0 ? success() : Result<>(error_);
        }
        return Error(error_.kind(),
                     to_text("{} (and {} later on the same stream)", error_.message(),
                             count_ == 2 ? "1 failure" : to_text("{} failures", count_ - 1)),
                     error_.vendor_code());
    }

private:
    Position position_ = 0;
    Error error_;
    std::size_t count_ = 0;
};

void Failures::change_author(ThreadId author, Position position, Position reached) {
    const std::lock_guard lock(mutex_);
    // Half is kept, because a print sink can still fail for work that has ended.
    const std::size_t half = authors_.size() / 2;
    if (half >= 32 && authors_.size() == authors_.capacity() && authors_[half].first <= reached) {
        authors_.erase(authors_.begin(), authors_.begin() + static_cast<std::ptrdiff_t>(half));
    }
    authors_.push_back({position, author});
    last_author_ = author;
}

ThreadId Failures::author_of(Position position) const {
    const auto next = std::ranges::upper_bound(authors_, position, {}, &AuthorRun::first);
    return next == authors_.begin() ? 0 : std::prev(next)->author;
}

void Failures::add(Position position, Error error) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = untold_.try_emplace(position, Failure{error, author_of(position)});
    const ErrorKind kept = entry->second.error.kind();
    if (!is_new && kept != ErrorKind::panic && error.kind() != ErrorKind::callback) {
        entry->second.error = std::move(error);
    }
    update_any();
}

bool Failures::any_for_this_thread() {
    if (!any()) [[likely]] {
        return false;
    }
    const std::lock_guard lock(mutex_);
    return !untold_.empty() || debts_.contains(this_thread_id());
}

void Failures::pay_debt(ThreadId reader, const Selection& selection, Report& report) {
    const auto found = debts_.find(reader);
    if (found == debts_.end()) {
        return;
    }
    const Debt& debt = found->second;
    if (debt.first <= selection.last && selection.first <= debt.last &&
        (debt.count > 1 || selection.includes(debt.first))) {
        report.add(debt.first, debt.error, debt.count);
        debts_.erase(found);
    }
}

void Failures::report_untold(ThreadId reader, const Selection& selection, Report& report) {
    auto entry = untold_.lower_bound(selection.first);
    while (entry != untold_.end() && entry->first <= selection.last) {
        const auto& [position, failure] = *entry;
        if (!selection.includes(position)) {
            ++entry;
            continue;
        }
        if (failure.author != 0 && failure.author != reader && failure.author != this_thread_id()) {
            Debt& debt =
                debts_.try_emplace(failure.author, Debt{failure.error, position, position, 0})
                    .first->second;
            if (position < debt.first) {
                debt.first = position;
                debt.error = failure.error;
            }
            debt.last = std::max(debt.last, position);
            ++debt.count;
        }
        if (const auto future = futures_.lower_bound(position); future != futures_.end()) {
            Coverage& coverage = *future->second;
            if (coverage.after < position && (!coverage.kept || position < coverage.kept->first)) {
                coverage.kept.emplace(position, failure.error);
            }
        }
        report.add(position, failure.error);
        entry = untold_.erase(entry);
    }
    update_any();
}

Result<> Failures::take(const Selection& selection, ThreadId reader) {
    if (!any()) [[likely]] {
        return success();
    }
    const std::lock_guard lock(mutex_);
    Report report;
    pay_debt(reader, selection, report);
    report_untold(reader, selection, report);
    return report.result();
}

Result<> Failures::take_through(Position last) {
    // A wait that meets no failure leaves none for a later future to pass over.
    if (!any()) [[likely]] {
        return success();
    }
    Result<> outcome = take({0, last, every_position}, this_thread_id());
    const std::lock_guard lock(mutex_);
    if (last > covered_) {
        covered_ = last;
        covered_by_ = this_thread_id();
    }
    return outcome;
}

Result<> Failures::take(Coverage& coverage) {
    const std::lock_guard lock(mutex_);
    const auto is_covered = [&](Position position) {
        const auto entry = untold_.find(position);
        return position > coverage.after || entry == untold_.end() ||
               entry->second.author == coverage.maker;
    };
    const Selection selection{coverage.own_after + 1, coverage.last, is_covered};
    const auto kept = coverage.kept;
    Report report;
    pay_debt(coverage.maker, selection, report);
    pay_debt(this_thread_id(), {coverage.after + 1, coverage.last, every_position}, report);
    report_untold(coverage.maker, selection, report);
    if (kept) {
        // It may be the debt that was just paid, so it adds to the count only if it is alone.
        report.add(kept->first, kept->second, report.result() ? 1 : 0);
    }
    return report.result();
}

void Failures::open(Coverage& coverage, Position last) {
    const std::lock_guard lock(mutex_);
    coverage.maker = this_thread_id();
    coverage.after = covered_;
    coverage.own_after = covered_by_ == coverage.maker ? covered_ : 0;
    coverage.last = last;
    futures_.emplace(last, &coverage);
    covered_ = last;
    covered_by_ = coverage.maker;
}

void Failures::close(const Coverage& coverage) {
    const std::lock_guard lock(mutex_);
    futures_.erase(coverage.last);
}

} // namespace accel::detail
