#pragma once

#include <accel/atomic.hpp>
#include <accel/detail/entry.hpp>
#include <accel/detail/fault.hpp>

namespace accel {
namespace detail {

/// Returns a ticket once its mailbox is free.
u64 open_call(Calls& calls);

template <class T>
inline constexpr u32 call_words = (sizeof(T) + 3) / 4;
template <>
inline constexpr u32 call_words<void> = 1;

} // namespace detail

template <class Signature>
class HostFunction;

/// A kernel parameter for which the host passes any callable. Calling it runs the callable on a
/// host thread, one call at a time for each stream, and returns its result. If it throws, the
/// calling thread ends and the launch fails.
template <class R, class... Parameters>
class HostFunction<R(Parameters...)> {
    using Arguments = detail::Pack<std::remove_cvref_t<Parameters>...>;
    static constexpr detail::u32 request_words = detail::call_words<Arguments>;
    static constexpr detail::u32 reply_words = detail::call_words<R>;

    static_assert((detail::check_parameter<Parameters>() && ...));
    static_assert(std::is_void_v<R> || (detail::Plain<R> && !std::is_reference_v<R>),
                  "a host function's result must be trivially copyable");
    static_assert(request_words * 4 <= detail::max_call_bytes &&
                      reply_words * 4 <= detail::max_call_bytes,
                  "a host function takes and returns at most 256 bytes: share a pinned buffer");

public:
    R operator()(Parameters... values, detail::Place place = detail::Place::here()) const {
        using namespace detail;
        const Arguments arguments(values...);
        u32 request[request_words + 1] = {number_};
        __builtin_memcpy(request + 1, &arguments, sizeof arguments);

        Calls& calls = target::launch().context->calls;
        const u64 ticket = open_call(calls);
        Mailbox& mailbox = calls.mailboxes[ticket % mailbox_count];
        const u32 tag = call_tag(ticket);
        for (u32 i = 0; i <= request_words; ++i) {
            accel::atomic_store<Scope::system>(mailbox.request[i], u64{tag} << 32 | request[i],
                                               ACCEL_DETAIL_GPU ? Order::relaxed : Order::release);
        }

        struct alignas(16) {
            u32 words[reply_words];
        } reply;
        bool failed = false;
        for (u32 missing = 1, attempts = 0; missing != 0; ++attempts) {
            if (attempts > (ACCEL_DETAIL_GPU ? 16 : 256)) {
                target::pause(20'000);
            }
            missing = 0;
            for (u32 i = 0; i < reply_words; ++i) {
                const u64 word = accel::atomic_load<Scope::system>(
                    mailbox.reply[i], ACCEL_DETAIL_GPU ? Order::relaxed : Order::acquire);
                reply.words[i] = static_cast<u32>(word);
                missing |= (static_cast<u32>(word >> 32) & ~call_failed_tag) ^ tag;
                failed = (word >> 32 & call_failed_tag) != 0;
            }
        }
        accel::atomic_store(calls.rounds[ticket % mailbox_count], ticket / mailbox_count + 1,
                            ACCEL_DETAIL_GPU ? Order::relaxed : Order::release);
        if (failed) [[unlikely]] {
            fail_with(Fault::host_call_failed, place, number_);
        }
        if constexpr (!std::is_void_v<R>) {
            alignas(R) unsigned char result[sizeof(R)];
            __builtin_memcpy(result, reply.words, sizeof(R));
            return *__builtin_launder(reinterpret_cast<R*>(result));
        }
    }

private:
    detail::u32 number_ = 0;
};

} // namespace accel
