#!/bin/sh
# Stands in for the program whose name it is called by, so that the scripts can be tested without
# root or a network. The folder $MACHINE has files with one package on each line:
#   offered     what apt knows, once its lists have been updated
#   broken      what apt knows and cannot install
#   installed   what is installed
set -eu

has() { grep -qxF -e "$2" "$MACHINE/$1"; }
is_known() { [ -e "$MACHINE/updated" ] && has offered "$1"; }

# Like apt-get, this installs nothing unless it can install everything.
install() {
    for package; do
        if ! is_known "$package" || has broken "$package"; then
            echo "E: Unable to install package $package" >&2
            exit 100
        fi
    done
    printf '%s\n' "$@" >>"$MACHINE/installed"
}

program=${0##*/}
last=
for last; do :; done
case $program in
sudo) exec "$@" ;;
dpkg-query) has installed "$last" && echo installed ;;
apt-cache)
    if is_known "$last" || has installed "$last"; then
        printf '%s:\n  Candidate: 1.0-1\n' "$last"
    elif [ "$last" = rocm-device-libs ]; then
        # Other packages mention this one, so apt knows its name and has nothing to install.
        printf '%s:\n  Candidate: (none)\n' "$last"
    fi
    ;;
apt-get)
    echo "$*" >>"$MACHINE/apt-get.log"
    if [ "$last" = update ]; then
        touch "$MACHINE/updated"
    else
        while [ "$1" = install ] || [ "${1#-}" != "$1" ]; do shift; done
        install "$@"
    fi
    ;;
cmake | ctest | ninja)
    has installed cmake || { echo "$program: command not found" >&2 && exit 127; }
    echo "$program $*" >>"$MACHINE/build.log"
    ;;
*) echo "$program ran" ;;
esac
