# shellcheck shell=bash
# What the scripts share: installing what is missing, and configuring. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/build-venv
preset=${ACCEL_PRESET:-default}
build=$root/build
if [[ $preset != default ]]; then
    build+=-$preset
fi
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Many tests spend half of their time waiting.
# shellcheck disable=SC2034
tests_at_once=$((CMAKE_BUILD_PARALLEL_LEVEL + 1))

say() { printf 'accel: %s\n' "$*" >&2; }

# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

# For what Debian does not package. Nothing outside the checkout changes.
install_wheels() {
    install_packages pip python3-venv ca-certificates
    say "installing with pip, into $venv: $*"
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet "$@" >&2
}

# A machine with NVIDIA's driver and no toolkit gets the few files that accel needs of it.
provide_cuda() {
    if [[ -n ${CUDA_HOME:-}${CUDA_PATH:-} || -e /usr/local/cuda/include/cuda.h ]] ||
        command -v nvcc >/dev/null || ! command -v nvidia-smi >/dev/null; then
        return
    fi
    local wheel=$venv/lib/python3'*'/site-packages/nvidia/cuda_runtime
    if ! compgen -G "$wheel" >/dev/null; then
        if ! install_wheels nvidia-cuda-runtime-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86; then
            say "could not install the wheels for the CUDA backend; going on with what is here"
            return
        fi
    fi
    CUDA_HOME=$(compgen -G "$wheel")
    export CUDA_HOME
}

# Installs what the library and its backends need, and sets llvm_release.
install_for_build() {
    install_packages "the build" cmake ninja-build g++ python3 libboost-dev libboost-context-dev \
        libfmt-dev libmsgpack-cxx-dev libzstd-dev liblz4-dev libcli11-dev doctest-dev libstb-dev
    choose_llvm
    install_packages "the GPU backends" "clang-$llvm_release" "llvm-$llvm_release-dev"
    local for_hip=("lld-$llvm_release")
    if [[ ! -d ${ROCM_PATH:-/opt/rocm}/include/hip ]]; then
        choose_device_libs
        for_hip+=(libamdhip64-dev "$device_libs")
    fi
    install_packages "the HIP backend" "${for_hip[@]}"
    provide_cuda
}

# What the emulated AMD GPU needs: tinygrad's decoder, and HIP 6, which Debian 12 lacks. If either
# cannot be installed, the script `emulate` says what is missing.
provide_emulator() {
    local tinygrad=0.14.0 prefix=$root/build-hip6
    if [[ -z ${ACCEL_AMD_EMULATOR:-} ]] &&
        ! compgen -G "$venv/lib/*/site-packages/tinygrad-$tinygrad.*" >/dev/null; then
        install_wheels "tinygrad==$tinygrad" || say "could not install tinygrad"
    fi
    if [[ ! -e $prefix/lib/libamdhip64.so.6 ]] && command -v micromamba >/dev/null; then
        say "installing with micromamba, into $prefix: hip-runtime-amd 6.3"
        timeout 600 micromamba create --yes --quiet --prefix "$prefix" --override-channels \
            --channel conda-forge hip-runtime-amd=6.3 >&2 || say "could not install it"
    fi
}

# Sets with_python to CMake's options for the Python package. Debian's nanobind and NumPy are too
# old. If something cannot be installed, the package's tests are reported as skipped.
# shellcheck disable=SC2034
provide_python() {
    with_python=(-DACCEL_BUILD_PYTHON=OFF)
    install_packages "the Python package" python3-dev
    if is_installed python3-dev "clang-$llvm_release" "llvm-$llvm_release-dev" &&
        { "$venv/bin/python" -c 'import nanobind, numpy, pytest' 2>/dev/null ||
            install_wheels nanobind==3.1.0 numpy==2.4.6 pytest==9.2.0; }; then
        with_python=(-DACCEL_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$venv/bin/python")
    fi
}

install_mpi() { install_packages "the MPI example" libopenmpi-dev openmpi-bin; }

install_pocl() {
    install_packages "the benchmark's PoCL rows" opencl-c-headers ocl-icd-libopencl1 pocl-opencl-icd
}

# Configures every time, so that what was just installed is found. Prints only on failure.
# Arguments go to cmake.
# shellcheck disable=SC2120
configure() {
    local log
    if ! log=$(cmake -S "$root" --preset "$preset" "$@" 2>&1); then
        printf '%s\n' "$log" >&2
        return 1
    fi
    sed -n 's/^-- \(accel: \)/\1/p' <<<"$log" >&2
}
