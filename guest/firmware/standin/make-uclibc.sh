#!/bin/bash
# uClibc-ng, for samples that are linked to it. OUT/lib.tar has its loader and libraries.
# shellcheck source=guest/firmware/standin/libc.sh
source "$(dirname "$0")/libc.sh"

download amd64 "$work/source" uclibc-source
cd "$work"
tar xf source/usr/src/uClibc*.tar.xz
cd uClibc*/
case $target in
  mips) options=(TARGET_mips ARCH_WANTS_BIG_ENDIAN) ;;
  mipsel) options=(TARGET_mips ARCH_WANTS_LITTLE_ENDIAN) ;;
  arm) options=(TARGET_arm ARCH_WANTS_LITTLE_ENDIAN CONFIG_ARM_EABI) ;;
  x86) options=(TARGET_i386) ;;
  *) options=("TARGET_$target") ;;
esac
# A program may have been built for any configuration, so this one has all that is common.
options+=(DO_C99_MATH UCLIBC_SUSV{2,3,4}_LEGACY UCLIBC_HAS_{THREADS_NATIVE,WCHAR,IPV6,CTYPE_TABLES}
  UCLIBC_HAS_{OBSOLETE_BSD_SIGNAL,OBSOLETE_SYSV_SIGNAL,RESOLVER_SUPPORT,LIBUTIL,UTMP,UTMPX,SSP,FTW,NFTW}
  UCLIBC_HAS_{GNU_GLOB,GLIBC_CUSTOM_PRINTF,PRINTF_M_SPEC,PROGRAM_INVOCATION_NAME,WORDEXP}
  UCLIBC_SUPPORT_AI_ADDRCONFIG UCLIBC_USE_NETLINK)
[[ $target == mips* ]] || options+=(LDSO_GNU_HASH_SUPPORT)
printf '%s=y\n' "${options[@]}" >.config
echo 'LDSO_CACHE_SUPPORT=n' >>.config # The guest's cache is glibc's.
# The kernel's headers without glibc's, which lie beside them.
mkdir headers
for folder in linux asm asm-generic; do
  file=$(echo "#include <$folder/types.h>" | target-gcc -M -xc - | grep -o "[^ ]*/$folder/types.h")
  ln -s "$(dirname "$file")" headers/
done
printf 'KERNEL_HEADERS="%s"\nRUNTIME_PREFIX="/"\nUCLIBC_EXTRA_CFLAGS="-w -fno-pie"\n' "$PWD/headers" >>.config
build() { make -s CROSS_COMPILE=target- "$@" >log 2>&1 || { tail log && exit 1; }; }
build olddefconfig
build -j"$(nproc)"

cp -L lib/libc.so.1 "$lib/libc.so.1"
cp -L lib/ld*-uClibc.so.1 "$lib/"
loader=$(basename "$lib"/ld*.so.1 .1)
ln -s "$loader.1" "$lib/$loader.0"
# Its forerunner had a library for each of these.
ln -s libc.so.1 "$lib/libc.so.0"
for name in crypt dl m nsl pthread resolv rt util; do
  ln -s libc.so.1 "$lib/lib$name.so.0"
done
target-gcc -shared -nostdlib -fPIC -xc - -o "$lib/libc.so.6" <<<"$from_glibc"
pack "$loader.1"
