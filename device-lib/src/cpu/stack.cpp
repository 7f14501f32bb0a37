// Turning a stack overflow on the CPU into a panic.
//
// accel_add_kernels has the compiler check each frame of a kernel file against stack_limit() before
// the frame is used, and these are the functions that the checks call. That needs no signal handler
// and no guard page, and it never ends a thread inside one of the host's libraries, which might
// hold a lock. The runtime itself is compiled without checks, and runs in the room below the limit.
#include "../runtime.hpp"

using namespace accel::detail;

extern "C" {

#ifdef __x86_64__
// A prologue calls this with the stack at any alignment.
[[gnu::force_align_arg_pointer]]
#endif
void accel_stack_overflow() {
    // The report may call the kernel file's copy of an inline function, which has a check.
    set_stack_limit(0);
    fail_with(Fault::stack_overflow, nowhere, cpu_stack_bytes);
}

#if defined(__x86_64__) && !defined(__clang__)

// GCC's -fsplit-stack compares inline, and calls one of these to ask for more stack: the first two
// for a frame, and the last for alloca or a variable-length array.
[[noreturn, gnu::alias("accel_stack_overflow")]] void __morestack();
[[noreturn, gnu::alias("accel_stack_overflow")]] void __morestack_large_model();
[[noreturn, gnu::alias("accel_stack_overflow")]] void __morestack_allocate_stack_space();

#elif defined(__x86_64__)

// Clang calls __fentry__ on entry to each function, and accel_probe_stack before it takes a page or
// more at once, with the size in rax. Both must preserve every register.
asm(R"(
    .pushsection .text
    .globl __fentry__, accel_probe_stack
    .hidden __fentry__, accel_probe_stack

    .p2align 4
    .type __fentry__, @function
__fentry__:
    .cfi_startproc
    cmp %fs:0x70, %rsp
    jb accel_stack_overflow
    ret
    .cfi_endproc
    .size __fentry__, . - __fentry__

    .type accel_probe_stack, @function
accel_probe_stack:
    .cfi_startproc
    push %rax
    .cfi_adjust_cfa_offset 8
    add %fs:0x70, %rax
    jc 1f
    cmp %rax, %rsp
1:  pop %rax
    .cfi_adjust_cfa_offset -8
    jb accel_stack_overflow
    ret
    .cfi_endproc
    .size accel_probe_stack, . - accel_probe_stack
    .popsection
)");

#endif

} // extern "C"
