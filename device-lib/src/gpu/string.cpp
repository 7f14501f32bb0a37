// The mem and str functions of <cstring>, and the integer functions of <cstdlib>.
#include <cstddef>

using std::size_t;

namespace {

using Byte = unsigned char;

int difference(char left, char right) { return static_cast<Byte>(left) - static_cast<Byte>(right); }

/// The length of the prefix whose characters are all inside `set`, or all outside it.
size_t span(const char* text, const char* set, bool inside) {
    size_t length = 0;
    for (; text[length] != '\0'; ++length) {
        const char* member = set;
        while (*member != '\0' && *member != text[length]) {
            ++member;
        }
        if ((*member != '\0') != inside) {
            break;
        }
    }
    return length;
}

} // namespace

extern "C" {

// Both code generators expand these three builtins in place.
void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
void* memmove(void* to, const void* from, size_t bytes) {
    return __builtin_memmove(to, from, bytes);
}
void* memset(void* to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }

int memcmp(const void* left, const void* right, size_t bytes) {
    const auto* a = static_cast<const char*>(left);
    const auto* b = static_cast<const char*>(right);
    for (size_t i = 0; i < bytes; ++i) {
        if (a[i] != b[i]) {
            return difference(a[i], b[i]);
        }
    }
    return 0;
}

int bcmp(const void* left, const void* right, size_t bytes) { return memcmp(left, right, bytes); }

void* memchr(const void* memory, int value, size_t bytes) {
    for (const auto* at = static_cast<const Byte*>(memory); bytes > 0; ++at, --bytes) {
        if (*at == static_cast<Byte>(value)) {
            return const_cast<Byte*>(at);
        }
    }
    return nullptr;
}

size_t strnlen(const char* text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length] != '\0') {
        ++length;
    }
    return length;
}

size_t strlen(const char* text) { return strnlen(text, ~size_t{0}); }

int strncmp(const char* left, const char* right, size_t limit) {
    for (size_t i = 0; i < limit; ++i) {
        if (left[i] != right[i] || left[i] == '\0') {
            return difference(left[i], right[i]);
        }
    }
    return 0;
}

int strcmp(const char* left, const char* right) { return strncmp(left, right, ~size_t{0}); }

char* strcpy(char* to, const char* from) {
    return static_cast<char*>(memcpy(to, from, strlen(from) + 1));
}

char* strncpy(char* to, const char* from, size_t size) {
    const size_t length = strnlen(from, size);
    memset(to + length, 0, size - length);
    return static_cast<char*>(memcpy(to, from, length));
}

char* strncat(char* to, const char* from, size_t limit) {
    char* const end = to + strlen(to);
    const size_t length = strnlen(from, limit);
    memcpy(end, from, length);
    end[length] = '\0';
    return to;
}

char* strcat(char* to, const char* from) { return strncat(to, from, ~size_t{0}); }

char* strchr(const char* text, int character) {
    return static_cast<char*>(memchr(text, character, strlen(text) + 1));
}

char* strrchr(const char* text, int character) {
    for (size_t i = strlen(text) + 1; i-- > 0;) {
        if (text[i] == static_cast<char>(character)) {
            return const_cast<char*>(text + i);
        }
    }
    return nullptr;
}

char* strstr(const char* text, const char* part) {
    const size_t length = strlen(part);
    for (; strncmp(text, part, length) != 0; ++text) {
        if (*text == '\0') {
            return nullptr;
        }
    }
    return const_cast<char*>(text);
}

size_t strspn(const char* text, const char* set) { return span(text, set, true); }
size_t strcspn(const char* text, const char* set) { return span(text, set, false); }

char* strpbrk(const char* text, const char* set) {
    text += strcspn(text, set);
    return *text != '\0' ? const_cast<char*>(text) : nullptr;
}

int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
long long llabs(long long value) { return value < 0 ? -value : value; }

} // extern "C"
