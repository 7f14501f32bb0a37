#!/usr/bin/env bash
# Compares the examples that have twins in Thrust: their lines, and the median time to rebuild each
# for sm_90 after an edit. A twin is the example's main.cpp with another header. NVCC names the
# twins' compiler.
set -euo pipefail
export LC_ALL=C

root=$(cd "$(dirname "$0")/../.." && pwd)
nvcc=${NVCC:-nvcc}
runs=3

if ! command -v "$nvcc" >/dev/null; then
    echo "skipped: $nvcc was not found; set NVCC" >&2
    exit 77
fi
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cmake -S "$root" -B "$scratch/build" -G Ninja -DACCEL_BUILD_TESTS=OFF -DACCEL_BUILD_BENCHMARKS=OFF \
    -DACCEL_CUDA_ARCHITECTURES=sm_90 -DACCEL_HIP_ARCHITECTURES= >/dev/null
cp -r "$root/examples" "$scratch"

# Prints the median of the seconds that the command takes.
median() {
    local TIMEFORMAT=%1R
    for ((run = 0; run < runs; ++run)); do
        { time "$@" >/dev/null; } 2>&1
    done | sort -n | sed -n "$((runs / 2 + 1))p"
}

rebuild() {
    rm -f "$scratch/build/examples/example_$1.kernels"/*/*.part
    cmake --build "$scratch/build" --target "example_$1" --parallel "$2"
}

for pair in cg/solve particles/simulate; do
    name=${pair%/*} twin=$root/bench/peer/${pair#*/}.cuh
    printf '#include "%s"\nnamespace %s { using namespace bench::peer::%s; }\n' \
        "$twin" "$name" "$name" >"$scratch/examples/$pair.hpp"
    compile_twin=("$nvcc" -x cu -std=c++20 -O3 -w --extended-lambda -arch=sm_90 -I/usr/include/stb
        "$scratch/examples/$name/main.cpp" -o "$scratch/twin")
    rebuild "$name" "$(nproc)" >/dev/null
    "${compile_twin[@]}"
    echo "$name: $(wc -l <"$root/examples/$pair.hpp") lines, and $(wc -l <"$twin") in Thrust;" \
        "$(median rebuild "$name" "$(nproc)") s, or $(median rebuild "$name" 1) s on one core," \
        "and $(median "${compile_twin[@]}") s in Thrust"
done
