#!/bin/bash
# make-system.sh TARGET OUT
# Cross-compiles the stand-in system. Writes to OUT `agent`, for the initrd, and `disk`, an ext4
# filesystem with blastcell-device and the NVRAM library.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
target=$1 out=$2
here=$(dirname "$(readlink -f "$0")")
work=$out/work

# The library has to load on the oldest systems, and the programs only on the stand-in kernel.
case $target in
  mipsel) triple=$target-linux-gnu debian=$target library=(-march=mips32) ;;
  arm) triple=arm-linux-gnueabihf debian=armhf library=(--target=armv5te-linux-gnueabi) ;;
esac
if [[ ! -d /usr/$triple/include/c++ ]]; then
  echo "Emulating $target needs: apt-get install libstdc++-12-dev-$debian-cross" >&2
  exit 1
fi

mkdir -p "$work"/{agent,device,base} "$work"/root/{bin,sbin,lib,etc,root,tmp}
cd "$here/../sources"
clang=(clang++-16 "--target=$triple")
command -v ccache >/dev/null && cache=ccache || cache=
# compile FOLDER FILE...
compile() {
  local folder=$1
  shift
  # shellcheck disable=SC2016,SC2086  # The inner shell expands; $cache may be no word.
  printf '%s\n' "$@" | xargs -P "$(nproc)" -I{} bash -c '"${@:3}" -c "$1" -o "$2/${1##*/}.o"' - {} \
    "$work/$folder" $cache "${clang[@]}" -std=gnu++20 -O1 -w -ffunction-sections -fno-pic \
    -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -I. -Isrc -idirafter /usr/include
}
compile base src/base/{expected,fd,files,text,wire}.cc
compile agent guest/agent/*.cc ../standin/no_tracer.cc
compile device guest/firmware/device/*.cc
link=("${clang[@]}" -fuse-ld=lld-16 -static -s "-Wl,--gc-sections" "$work"/base/*.o)
"${link[@]}" "$work"/agent/*.o -o "$out/agent"
"${link[@]}" "$work"/device/*.o -o "$work/root/sbin/blastcell-device"
clang-16 "--target=$triple" "${library[@]}" -fuse-ld=lld-16 -Os -fPIC -shared -nostdlib \
  -ffreestanding -fno-stack-protector -s -Wl,--hash-style=sysv,-z,norelro,--no-rosegment \
  "$here/nvram.c" -o "$work/root/lib/libnvram.so"
if [[ $target == arm ]]; then
  # It passes no floating-point values, so clear the flag that would tie it to one such ABI.
  printf '\0' | dd of="$work/root/lib/libnvram.so" bs=1 seek=37 conv=notrunc status=none
fi

ln -s /sbin/blastcell-device "$work/root/bin/sh"
echo 'root:x:0:0:root:/root:/bin/sh' >"$work/root/etc/passwd"
echo 'root:x:0:' >"$work/root/etc/group"
mkfs.ext4 -q -O ^has_journal,^metadata_csum -b 4096 -N 250000 -d "$work/root" "$out/disk" 2G \
  >/dev/null
rm -rf "$work"
