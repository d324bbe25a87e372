#!/bin/bash
# QEMU's user-mode emulators, each under the name of its target.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"

download amd64 "$work/tree" qemu-user-static
for name in mips mipsel arm aarch64 powerpc; do
  cp "$work/tree/usr/bin/qemu-${name/powerpc/ppc}-static" "$out/$name"
done
dpkg-deb -f "$work"/*.deb Version | tr -d '\n' >"$out/version"
