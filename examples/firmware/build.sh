#!/usr/bin/env bash
# build.sh FILE: writes the image of a harmless ARM router, the one that the tests boot.
# It uses the cross compiler that `blastcell firmware fetch arm` downloads, so run that first.
set -euo pipefail
image=${1:?Name the file to write, such as router.tar.gz.}
source=$(dirname "$0")/router.c
cache=${BLASTCELL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/blastcell}
compilers=("$cache"/standins/tools-arm-*/bin/target-gcc)
gcc=${compilers[0]}
if [[ ! -x $gcc ]]; then
  echo "There is no ARM compiler yet. Run: blastcell firmware fetch arm" >&2
  exit 2
fi

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir "$root"/{bin,etc,lib,sbin}
"$gcc" -w -Wl,-rpath,/lib,--dynamic-linker=/lib/ld.so "$source" -o "$root/sbin/init"
libc=$("$gcc" -print-file-name=libc.so.6)
cp "$libc" "$(dirname "$libc")"/ld*.so.? "$root/lib/"
ln -sr "$root"/lib/ld*.so.? "$root/lib/ld.so"
ln -s /sbin/init "$root/bin/sh"
printf '%s\n' lan_ipaddr=192.168.7.1 serial=SN-0042-XYZ >"$root/etc/nvram.default"
tar --create --gzip --owner=0 --group=0 --file "$image" --directory "$root" bin etc lib sbin
