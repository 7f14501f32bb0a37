# shellcheck shell=bash
# Installs Debian packages under the names that this machine's apt offers. common.sh sources it.
#
# A failure is only reported: the machine may have the same things from elsewhere, and if it does
# not, CMake names what it needs or leaves out what is optional.

# The releases that cmake/kernels/Toolchain.cmake looks for, in the same order.
llvm_releases=(22 21 20 19)
has_fresh_lists=false

is_installed() {
    local package
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            return 1
    done
}

is_offered() {
    local package
    for package; do
        [[ $(LC_ALL=C apt-cache policy "$package" 2>/dev/null) == *"Candidate: "[0-9]* ]] || return 1
    done
}

apt_get() {
    local as_root=()
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

# A new machine has no package lists, so apt offers nothing until this has run.
refresh_lists() {
    if ! $has_fresh_lists && command -v apt-get >/dev/null; then
        has_fresh_lists=true
        say "packages are missing, so running apt-get update (through sudo unless you are root)"
        apt_get update || say "apt-get could not update every package list"
    fi
}

# install_packages PURPOSE PACKAGE...
# apt-get installs all that it is asked for or nothing, so what is optional needs a call of its own.
install_packages() {
    local purpose=$1 package wanted=()
    shift
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu, so for $purpose install the equivalents of: $*"
        return
    fi
    for package; do
        if is_installed "$package"; then
            continue
        fi
        refresh_lists
        if is_offered "$package"; then
            wanted+=("$package")
        else
            say "apt does not offer $package, for $purpose; going on with what is here"
        fi
    done
    if ((${#wanted[@]} > 0)); then
        say "installing with apt-get, for $purpose: ${wanted[*]}"
        apt_get install --no-install-recommends "${wanted[@]}" ||
            say "could not install the packages for $purpose; going on with what is here"
    fi
}

# Sets llvm_release to the newest release that is installed, or else to the newest that apt offers.
choose_llvm() {
    for llvm_release in "${llvm_releases[@]}"; do
        if is_installed "clang-$llvm_release"; then
            return
        fi
    done
    refresh_lists
    for llvm_release in "${llvm_releases[@]}"; do
        if is_offered "clang-$llvm_release" "llvm-$llvm_release-dev"; then
            return
        fi
    done
    llvm_release=${llvm_releases[-1]}
}

# Sets device_libs to the package of ROCm's math library, for the LLVM that choose_llvm chose. A
# number in its name is the LLVM that wrote its bitcode, which an earlier LLVM cannot read.
choose_device_libs() {
    local release names=()
    for ((release = llvm_release; release >= 17; release--)); do
        names+=("rocm-device-libs-$release")
    done
    names+=(rocm-device-libs)
    for device_libs in "${names[@]}"; do
        if is_installed "$device_libs"; then
            return
        fi
    done
    refresh_lists
    for device_libs in "${names[@]}"; do
        if is_offered "$device_libs"; then
            return
        fi
    done
}
