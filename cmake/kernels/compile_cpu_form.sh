#!/bin/sh
# The compiler launcher of a kernel file's CPU form. A precompiled header may be fit for host code
# alone, and the file is then compiled without it.
case "$*" in
*ACCEL_DETAIL_PRECOMPILED_HEADER*)
    "$@" 2>/dev/null && exit
    "$@" -UACCEL_DETAIL_PRECOMPILED_HEADER || exit
    echo "accel: warning: a kernel file's CPU form does not see the target's precompiled header," \
        "which does not compile with kernels" >&2
    ;;
*) exec "$@" ;;
esac
