# shellcheck shell=bash disable=SC2034
# What the scripts that make a C library share. They fill the folder $lib, and then call `pack`.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
lib=$work/lib
mkdir "$lib"

# Many programs name libgcc_s too. Debian's asks for this one function that only glibc has.
from_glibc='int _dl_find_object(void) { return -1; }'

# QEMU refuses a MIPS loader that passes floating-point values otherwise than its program. Few
# programs pass any, so it is marked as fit for all.
accept_any_float() {
  target-objcopy --dump-section .MIPS.abiflags="$work/flags" "$1"
  printf '\0' | dd of="$work/flags" bs=1 seek=7 conv=notrunc status=none
  target-objcopy --update-section .MIPS.abiflags="$work/flags" "$1"
}

# pack LOADER
pack() {
  [[ $target != mips* ]] || accept_any_float "$lib/$1"
  cp -L "$(target-gcc -print-file-name=libgcc_s.so.1)" "$lib/"
  tar -C "$lib" --owner=0 --group=0 -cf "$out/lib.tar" .
}
