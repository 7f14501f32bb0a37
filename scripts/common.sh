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

say() { printf 'accel: %s\n' "$*" >&2; }

# A failure is only reported: the machine may have the same things from elsewhere, and if it does
# not, CMake names what it needs.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu, so install the equivalents of these yourself: $*"
        return
    fi
    for package; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get -qq update >&2 || say "apt-get could not update every package list"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2 ||
        say "could not install them; going on with what is here"
}

# For what Debian does not package. Nothing outside the checkout changes.
install_wheels() {
    install_packages python3-venv ca-certificates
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
        install_wheels nvidia-cuda-runtime-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86
    fi
    CUDA_HOME=$(compgen -G "$wheel")
    export CUDA_HOME
}

# Installs what the library needs, and the packages that are named.
install_for_build() {
    local packages=(cmake ninja-build g++ clang-19 llvm-19 lld-19 python3 libboost-dev
        libboost-context-dev libfmt-dev libmsgpack-cxx-dev libzstd-dev liblz4-dev libcli11-dev
        doctest-dev libstb-dev "$@")
    if [[ ! -d ${ROCM_PATH:-/opt/rocm}/include/hip ]]; then
        packages+=(libamdhip64-dev rocm-device-libs)
    fi
    install_packages "${packages[@]}"
    provide_cuda
}

# Configures every time, so that what was just installed is found. Prints only on failure.
configure() {
    local log
    if ! log=$(cmake -S "$root" --preset "$preset" 2>&1); then
        printf '%s\n' "$log" >&2
        return 1
    fi
    sed -n 's/^-- \(accel: \)/\1/p' <<<"$log" >&2
}
