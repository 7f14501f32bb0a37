// What tells one kernel from another. registry.hpp describes the scheme.
#pragma once

#include <accel/detail/wire.hpp>

/// GCC leaves out the namespaces that F shares with this function, so it is in none.
template <auto F>
consteval const char* accel_detail_text_with_name() {
    return __PRETTY_FUNCTION__;
}

namespace accel::detail {

consteval u64 mix(u64 state, char letter) {
    return letter == ' ' ? state : (state ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
}

consteval u64 hash(u64 state, const char* text) {
    for (; *text != '\0'; ++text) {
        state = mix(state, *text);
    }
    return state;
}

/// A hash of a path's last parts, which passes over `.` and over what `..` cancels.
consteval u64 hash_of_tail(const char* path, u32 parts) {
    const char* end = path;
    while (*end != '\0') {
        ++end;
    }
    u64 state = 0xcbf29ce484222325;
    for (u32 cancelled = 0; end > path && parts > 0;) {
        const char* begin = end;
        while (begin > path && begin[-1] != '/') {
            --begin;
        }
        const auto length = end - begin;
        if (length == 2 && begin[0] == '.' && begin[1] == '.') {
            ++cancelled;
        } else if (length > 1 || (length == 1 && begin[0] != '.')) {
            if (cancelled > 0) {
                --cancelled;
            } else {
                for (--parts; end > begin; --end) {
                    state = mix(state, end[-1]);
                }
                state = mix(state, '/');
            }
        }
        end = begin > path ? begin - 1 : begin;
    }
    return state;
}

/// A header may be installed in another folder, so only its name counts. A source file's folder
/// counts too.
consteval u64 kernel_key(const char* text, const char* path, u64 line) {
    bool is_header = false;
    for (const char* at = path; *at != '\0'; ++at) {
        if (*at == '.') {
            is_header = at[1] != 'c' || (at[2] == 'u' && at[3] == 'h');
        }
    }
    return hash(hash_of_tail(path, is_header ? 1 : 2) + line, text);
}

/// Two headers of one name can each have a kernel of one name on one line. A launch takes the
/// kernel whose path ends most like that of the header that the launching code included.
struct PathHashes {
    u64 whole;
    u64 two_folders;
    u64 one_folder;

    consteval PathHashes(const char* path)
        : whole(hash_of_tail(path, ~0U) + 1), two_folders(hash_of_tail(path, 3) + 2),
          one_folder(hash_of_tail(path, 2)) {}
};

/// Tells apart kernels whose keys are equal but whose namespaces are not. It leaves out what
/// compilers spell differently: unnamed namespaces, and all from the first template argument on.
template <auto F>
consteval u64 name_hash() {
    const char* at = ::accel_detail_text_with_name<F>();
    while (*at++ != '=') {
    }
    u64 state = 0;
    for (bool is_unnamed = false; *at != '<' && *at != ';' && *at != ']'; ++at) {
        is_unnamed = *at == '(' || *at == '{' || (is_unnamed && *at != ':');
        state = is_unnamed || *at == '&' || *at == ':' ? state : mix(state, *at);
    }
    return state;
}

} // namespace accel::detail
