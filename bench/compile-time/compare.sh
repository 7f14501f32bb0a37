#!/usr/bin/env bash
# Times g++ on the add example's host file beside nvcc on the same program, and prints the medians.
# CXX and NVCC name other compilers.
set -euo pipefail
export LC_ALL=C

here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
cxx=${CXX:-g++}
nvcc=${NVCC:-nvcc}
runs=5

if ! command -v "$nvcc" >/dev/null; then
    echo "skipped: $nvcc was not found; set NVCC" >&2
    exit 77
fi
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Compiles, and appends the microseconds that it took to the file $1.
compile() {
    local log=$1 start=${EPOCHREALTIME/./}
    shift
    "$@" -std=c++20 -O3 -c -o "$scratch/add.o"
    echo $((${EPOCHREALTIME/./} - start)) >>"$scratch/$log"
}

median() { sort -n "$scratch/$1" | sed -n "$((runs / 2 + 1))p"; }

for ((run = 0; run < runs; ++run)); do
    compile accel "$cxx" -I"$root/core/include" -I"$root/device-lib/include" \
        -I"$root/format/include" \
        "$root/examples/add/main.cpp"
    compile peer "$nvcc" -arch=sm_90 "$here/add.cu"
done

awk -v accel="$(median accel)" -v peer="$(median peer)" -v cxx="$cxx" 'BEGIN {
    printf "%s %.2f s, nvcc %.2f s, speedup %.2f\n", cxx, accel / 1e6, peer / 1e6, peer / accel
}'
