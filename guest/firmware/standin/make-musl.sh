#!/bin/bash
# musl, for samples that are linked to it. OUT/lib.tar has its loader, which is also its library.
# shellcheck source=guest/firmware/standin/libc.sh
source "$(dirname "$0")/libc.sh"

# Debian has no binary of it for some of the targets.
"$here/../../template-tools/private-apt" "$work" amd64
sed -i 's/^deb /deb-src /' "$work/etc/apt/sources.list"
cd "$work"
APT_CONFIG=$work/config apt-get -qq --error-on=any update
APT_CONFIG=$work/config apt-get -qq source --download-only musl
tar xf musl*.orig.tar.gz
cd musl*/
echo "$from_glibc" >src/ldso/find_object.c
./configure CC=target-gcc CROSS_COMPILE=target- >/dev/null
make -s -j"$(nproc)" lib/libc.so >log 2>&1 || { tail log && exit 1; }

target-strip -o "$lib/libc.so" lib/libc.so
# The loader's name says how floating-point values are passed.
arch=$(sed -n 's/^ARCH = //p' config.mak)
for variant in "" hf -sf el el-sf; do ln -s libc.so "$lib/ld-musl-$arch$variant.so.1"; done
pack libc.so
