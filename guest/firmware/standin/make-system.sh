#!/bin/bash
# Cross-compiles the stand-in system: `agent`, for the initrd, and `disk`, an ext4 filesystem with
# blastcell-device. After TOOLS come the folders that make-tls.sh and make-toolbox.sh made.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"
tls=$4 toolbox=$5

mkdir -p "$work"/{agent,device,base} "$work"/root/{sbin,etc,root,tmp}
cp -a "$toolbox" "$work/root/toolbox"
chmod 755 "$work/root/toolbox"
cd "$here/../sources"
# compile FOLDER FILE...
compile() {
  local folder=$1
  shift
  # shellcheck disable=SC2016  # The inner shell expands.
  printf '%s\n' "$@" | xargs -P "$(nproc)" -I{} bash -c '"${@:3}" -c "$1" -o "$2/${1##*/}.o"' - {} \
    "$work/$folder" target-g++ -std=gnu++20 -O1 -w -Wno-psabi -ffunction-sections -fno-pie \
    -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -I. -Isrc -I"$tls/include" -idirafter =/usr/include
}
compile base src/base/{expected,fd,files,printable,text,wire}.cc
compile agent guest/agent/!(target).cc ../standin/{no_tracer,target}.cc
compile device guest/firmware/device/*.cc
# At this address, the lab's code stays out of a fuzzer's coverage.
address=$(sed -n 's/.* kLabCodeStart = \(.*\);/\1/p' src/protocol/coverage.h)
link=(target-g++ -static -s "-Wl,--gc-sections,-Ttext-segment=$address" "$work"/base/*.o)
"${link[@]}" "$work"/agent/*.o -o "$out/agent"
"${link[@]}" "$work"/device/*.o "$tls/libtls.a" -o "$work/root/sbin/blastcell-device"

echo 'root:x:0:0:root:/root:/bin/sh' >"$work/root/etc/passwd"
echo 'root:x:0:' >"$work/root/etc/group"
mkfs.ext4 -q -O ^has_journal,^metadata_csum -b 4096 -N 250000 -d "$work/root" "$out/disk" 2G \
  >/dev/null
