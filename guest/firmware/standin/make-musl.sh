#!/bin/bash
# musl, for samples that are linked to it. OUT/lib.tar has its loader, which is also its library.
# shellcheck source=guest/firmware/standin/libc.sh
source "$(dirname "$0")/libc.sh"

# Debian has no binary of it for some of the targets.
download_source musl
echo "$from_glibc" >src/ldso/find_object.c
./configure CC=target-gcc CROSS_COMPILE=target- >/dev/null
quietly make -s -j"$(nproc)" lib/libc.so

target-strip -o "$lib/libc.so" lib/libc.so
# The loader's name says how floating-point values are passed.
arch=$(sed -n 's/^ARCH = //p' config.mak)
for variant in "" hf -sf el el-sf; do ln -s libc.so "$lib/ld-musl-$arch$variant.so.1"; done
pack libc.so
