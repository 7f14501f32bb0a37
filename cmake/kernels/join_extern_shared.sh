#!/bin/sh
# join_extern_shared.sh READELF OBJCOPY LD RUNTIME OBJECT
#     In the CPU form of a file with <accel/cuda.hpp>, an `extern __shared__` array is a thread-local
#     that nothing defines. This makes each the runtime's one buffer.
set -eu
readelf=$1 objcopy=$2 ld=$3 runtime=$4 object=$5

symbols=$("$readelf" --symbols --wide "$object")
case $symbols in
*accel_has_cuda_qualifiers*) ;;
*) exit 0 ;;
esac
# g++ also calls an initialiser for each, without always testing that there is one.
renamings=$(echo "$symbols" | awk '$7 != "UND" { next }
    $4 == "TLS" && $8 !~ /^(_ZN?St|_ZN5accel|__(gcov|llvm|msan|sancov)_)/ {
        print $8 "=accel_extern_shared"
    }
    $8 ~ /^(_ZTH|__tls_init$)/ { print $8 "=accel_initialise_extern_shared" }')
[ -n "$renamings" ] || exit 0
# objcopy gives a new name to only one symbol at a time.
for renaming in $renamings; do
    "$objcopy" --redefine-sym "$renaming" "$object"
done
"$ld" -r -o "$object.joined" "$object" "$runtime"
mv "$object.joined" "$object"
