#!/usr/bin/env bash
# Runs the pass that a file is named after, for each processor on the file's first line, and holds
# the result against its CHECK lines: run_ir_test.sh ACCEL_CC FILECHECK FILE.ll
set -euo pipefail
read -r _ _ _ first others <"$3"
for processor in "$first" $others; do
    "$1" pass "$(basename "$3" .ll)" "$processor" "$3" | "$2" "$3"
done
