#!/bin/bash
# Writes `kernel`, `release`, and in `modules` those to load, in order.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"
mkdir "$out/modules"

# take ARCHITECTURE PACKAGE
take() {
  download "$1" "$work/tree" "$2"
  local image release module count=100
  image=$(echo "$work"/tree/boot/vmlinu*)
  release=${image##*/vmlinu?-}
  if [[ $1 == amd64 ]]; then # A microVM boots only the ELF kernel.
    "$here/../../template-tools/unpack-kernel" "$image" "$work/elf"
    image=$work/elf/vmlinux
  fi
  cp "$image" "$out/kernel"
  printf %s "$release" >"$out/release"
  depmod -b "$work/tree" "$release"
  # shellcheck disable=SC2046  # One word a module.
  modprobe -C /dev/null -d "$work/tree" -S "$release" --show-depends -a \
    $(cat "$here"/module-lists/{router,"$target"} 2>/dev/null | grep -v '^#') 2>/dev/null |
    awk '$1 == "insmod" && !/crc32c-intel/ && !seen[$2]++ { print $2 }' >"$work/wanted" || true
  while read -r module; do
    cp "$module" "$out/modules/$((count++))-${module##*/}"
  done <"$work/wanted"
}

# Debian has no kernel for these processors.
compile() {
  if ! command -v gcc >/dev/null; then
    echo "A kernel's build needs gcc; run \`sudo apt-get install gcc libc6-dev\`" >&2
    exit 1
  fi
  download amd64 "$work/tree" linux-source-6.1
  tar -xf "$work"/tree/usr/src/linux-source-6.1.tar.xz -C "$work" --wildcards \
    --exclude='*/drivers/gpu/*.[ch]' --exclude='*/drivers/net/*/*.[ch]' --exclude='*/sound/*.[ch]'
  cd "$work/linux-source-6.1"
  cat "$here"/configs/{router,"$target"} >wanted.config
  export ARCH=$target CROSS_COMPILE=target- KBUILD_BUILD_USER=blastcell KBUILD_BUILD_HOST=stand-in
  KBUILD_BUILD_TIMESTAMP=$(date -uR -r Makefile)
  export KBUILD_BUILD_TIMESTAMP CCACHE_DISABLE=1 # ccache only slows what is compiled once.
  make -s KCONFIG_ALLCONFIG=wanted.config allnoconfig
  if grep '^CONFIG' wanted.config | grep -vxFf .config >&2; then
    echo "This kernel does not take the settings above." >&2
    exit 1
  fi
  echo "compiling Linux $(make -s kernelversion), which takes some minutes" >&2
  make -s -j "$(nproc)" vmlinux
  target-strip -o "$out/kernel" vmlinux
  tr -d '\n' <include/config/kernel.release >"$out/release"
}

case $target in
  mipsel) take mipsel linux-image-4kc-malta ;;
  # Without LPAE, each system call switches memory domains, for which QEMU flushes its TLB.
  arm) take armhf linux-image-armmp-lpae ;;
  aarch64) take arm64 linux-image-cloud-arm64 ;;
  x86_64) take amd64 linux-image-cloud-amd64 ;;
  mips | powerpc) compile ;;
esac
