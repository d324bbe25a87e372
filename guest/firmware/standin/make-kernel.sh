#!/bin/bash
# make-kernel.sh TARGET OUT
# Writes Debian's kernel to OUT: `kernel`, `release`, and in `modules` those to load, in order.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
target=$1 out=$2
here=$(dirname "$(readlink -f "$0")")
work=$out/work
mkdir -p "$out/modules" "$work"

# unpack ARCHITECTURE PACKAGE: the package, or the kernel that it stands for, lands in $work/tree.
unpack() {
  mkdir -p "$work"/etc/apt/{apt.conf.d,preferences.d} "$work"/var/{lib/apt/lists,cache/apt}/partial
  "$here/../../template-tools/debian-sources" "$work/etc/apt"
  : >"$work/status"
  printf '%s "%s";\n' Dir "$work/" Dir::State::status "$work/status" APT::Architecture "$1" \
    APT::Architectures "$1" APT::Sandbox::User "$(id -un)" >"$work/config"
  export APT_CONFIG=$work/config
  apt-get -qq --error-on=any update
  local image
  image=$(apt-cache depends "$2" | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p')
  (cd "$work" && apt-get -q download "${image:-$2}")
  dpkg-deb -x "$work"/*.deb "$work/tree"
}

download() {
  unpack "$1" "$2"
  local image release module count=100
  image=$(echo "$work"/tree/boot/vmlinu*)
  release=${image##*/vmlinu?-}
  cp "$image" "$out/kernel"
  printf %s "$release" >"$out/release"
  depmod -b "$work/tree" "$release"
  # shellcheck disable=SC2046  # One word a module.
  modprobe -C /dev/null -d "$work/tree" -S "$release" --show-depends -a $(grep -v '^#' "$here/modules") \
    2>/dev/null | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >"$work/wanted" || true
  while read -r module; do
    cp "$module" "$out/modules/$((count++))-${module##*/}"
  done <"$work/wanted"
}

case $target in
  mipsel) download mipsel linux-image-4kc-malta ;;
  arm) download armhf linux-image-armmp ;;
esac
rm -rf "$work"
