#!/bin/bash
# What depends on the image's kind of program, and not on the kernel:
#   libnvram.so        to be preloaded
#   libnvram-front.so  to take the place of the vendor's library, which it then loads itself
#   syscalls           seccomp's number for the ABI, then our list with each call's number in front
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"

# The library has to load on the oldest systems.
case $target in
  mips | mipsel) flags=(-march=mips32) abi=${target^^} ;;
  arm) flags=(-march=armv5te -marm -mfloat-abi=soft) abi=ARM ;;
  powerpc) flags=() abi=PPC ;;
  x86) flags=(-march=i486) abi=I386 ;;
  *) flags=() abi=${target^^} ;;
esac
# With -Os, PowerPC code would need helpers from libgcc, which a device may not have.
link=(target-gcc "${flags[@]}" -O2 -fPIC -shared -nostdlib -ffreestanding -fno-stack-protector -s
  "-Wl,--hash-style=sysv,-z,norelro,-z,noseparate-code,--no-as-needed")
"${link[@]}" "$here/nvram.c" -o "$out/libnvram.so"
"${link[@]}" -x c /dev/null -o "$work/libvendor-nvram.so"
"${link[@]}" "$here/nvram.c" -L"$work" -lvendor-nvram -o "$out/libnvram-front.so"
if [[ $target == arm ]]; then
  # They pass no floating-point values, so clear the flag that would tie them to one such ABI.
  for library in "$out"/*.so; do
    printf '\0' | dd of="$library" bs=1 seek=37 conv=notrunc status=none
  done
fi

{
  printf '#include <%s.h>\n' asm/unistd linux/audit
  echo "@ AUDIT_ARCH_$abi"
  grep -v '^#' "$here/syscalls" | tr ' ' '\n' | sed 's/^\([^:]*\):\(.*\)/@ __NR_\1 @ \1 \2/'
} | target-gcc "${flags[@]}" -E -P - | grep '^@' | grep -v __NR_ |
  while IFS=@ read -r _ number call; do echo "$((number))$call"; done >"$out/syscalls"
