// A kernel file's static objects are never destroyed: a GPU has no moment at which to do it, and on
// the CPU the heap that they point into may be gone by then.

extern "C" int __cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                            void* /*module*/) noexcept {
    return 0;
}
