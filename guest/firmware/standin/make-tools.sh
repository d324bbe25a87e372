#!/bin/bash
# Debian 12's compiler for the target, whatever the host has. OUT/bin holds it as target-gcc,
# target-g++, target-ld and so on, beside the other tools that a kernel's build needs.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"

case $target in
  mips | mipsel | powerpc) triple=$target-linux-gnu debian=$target ;;
  arm) triple=arm-linux-gnueabihf debian=armhf ;;
  aarch64) triple=aarch64-linux-gnu debian=arm64 ;;
  x86) triple=i686-linux-gnu debian=i386 ;;
  x86_64) triple=x86_64-linux-gnu debian= ;;
esac
compilers=({cpp,gcc,g++}-12)
libraries=(libc6 libc6-dev linux-libc-dev libgcc-s1 libgcc-12-dev libstdc++-12-dev)
if [[ $debian ]]; then
  compilers=("${compilers[@]/%/-$triple}")
  libraries=("${libraries[@]/%/-$debian-cross}")
fi
download amd64 "$out/tree" "${compilers[@]}" "${libraries[@]}" "binutils-${triple/_/-}" \
  libbinutils libctf0 libctf-nobfd0 libisl23 libjansson4 libmpc3 libmpfr6 libexpected-dev \
  libutfcpp-dev bc bison flex m4 make
find "$out/tree" \( -name lto1 -o -name '*lto-dump*' -o -name 'lib?san*' \) -delete
rm -rf "$out"/tree/usr/share/{doc,info,locale,man}

# wrap NAME COMMAND: $tree in the command is wherever the folder has moved to.
wrap() {
  cat >"$out/bin/$1" <<END
#!/bin/sh
tree=\${0%/bin/*}/tree
export LD_LIBRARY_PATH="\$tree/usr/lib/x86_64-linux-gnu" M4="\$tree/usr/bin/m4"
export BISON_PKGDATADIR="\$tree/usr/share/bison" CCACHE_IGNOREOPTIONS="--sysroot=*"
exec $2 "\$@"
END
  chmod +x "$out/bin/$1"
}
mkdir "$out/bin"
for tool in gcc g++; do
  wrap "target-$tool" "\$(command -v ccache) \"\$tree/usr/bin/$triple-$tool-12\" --sysroot=\"\$tree\""
done
for tool in ar ld nm objcopy objdump readelf strip; do
  wrap "target-$tool" "\"\$tree/usr/bin/$triple-$tool\""
done
for tool in bison flex; do wrap "$tool" "\"\$tree/usr/bin/$tool\""; done
ln -s ../tree/usr/bin/{bc,make} "$out/bin"
