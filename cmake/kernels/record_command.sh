#!/bin/sh
# A compiler launcher that compiles nothing. In place of the object it writes the folder and the
# command, without its source and outputs, each word ended by a zero. From that accel-cc learns
# everything that the target's sources are compiled with, however CMake came by it.
set -eu
rules=/dev/null
left=$#
while [ "$left" -gt 0 ]; do
    case $1 in
    -o) object=$2 taken=2 ;;
    -MF) rules=$2 taken=2 ;;
    -c | -MT) taken=2 ;;
    -MD) taken=1 ;;
    *)
        set -- "$@" "$1"
        taken=1
        ;;
    esac
    shift "$taken"
    left=$((left - taken))
done
printf '%s\0' "$PWD" "$@" >"$object"
printf '%s:\n' "$object" | sed 's/ /\\ /g' >"$rules"
