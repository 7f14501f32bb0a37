// A kernel that accel did not build, for tests that load a module. It is compiled for both GPUs.
#ifdef __AMDGCN__
#define KERNEL [[clang::amdgpu_kernel]]
#else
#define KERNEL [[clang::nvptx_kernel]]
#endif

extern "C" {

[[gnu::visibility("protected")]] int counter = 0;

KERNEL [[gnu::visibility("protected")]] void touch(int* out) { *out = ++counter; }
}
