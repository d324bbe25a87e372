#!/bin/bash
# BusyBox, strace and gdbserver in `bin`, for a device that sees this folder as /.lab.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"
mkdir "$out/bin"

# take ARCHITECTURE
take() {
  local tree=$work/tree loader tool
  download "$1" "$tree" busybox-static strace gdbserver libc6 libgcc-s1 libstdc++6 libunwind8 liblzma5
  cp "$tree/bin/busybox" "$out/bin"
  mkdir "$out/lib"
  cp "$tree"/usr/bin/{strace,gdbserver} "$out/lib"
  find "$tree" -regextype egrep \
    -regex '.*-linux-gnu[a-z]*/(ld[-.][^/]*|lib(c|m|gcc_s|stdc\+\+|lzma|unwind[^/]*)\.so)\.[0-9]' \
    -exec cp -L {} "$out/lib" \;
  loader=$(basename "$out"/lib/ld[-.]*)
  for tool in strace gdbserver; do
    printf '#!/.lab/bin/busybox sh\nexec /.lab/lib/%s --library-path /.lab/lib /.lab/lib/%s "$@"\n' \
      "$loader" "$tool" >"$out/bin/$tool"
    chmod +x "$out/bin/$tool"
  done
}

# Debian has no packages for these processors.
compile() {
  local make=(make -j"$(nproc)")
  local configure=(--host="$target-linux-gnu" CC=target-gcc CXX=target-g++ AR=target-ar
    RANLIB=true CFLAGS=-O0 CXXFLAGS=-O0 LDFLAGS=-static)
  export CCACHE_DISABLE=1
  echo "compiling BusyBox, strace and gdbserver, which takes some minutes" >&2
  download_source busybox
  quietly make defconfig
  quietly "${make[@]}" CROSS_COMPILE=target- CONFIG_STATIC=y busybox
  cp busybox "$out/bin"
  download_source strace
  quietly ./configure "${configure[@]}" --enable-mpers=no --disable-gcc-Werror
  quietly "${make[@]}" -C src
  target-strip -o "$out/bin/strace" src/strace
  download_source gdb
  quietly ./configure "${configure[@]}" --disable-{gdb,sim,nls,inprocess-agent,werror}
  quietly "${make[@]}" all-gdbserver
  target-strip -o "$out/bin/gdbserver" gdbserver/gdbserver
}

case $target in
  mipsel) take mipsel ;;
  arm) take armhf ;;
  aarch64) take arm64 ;;
  x86_64) take amd64 ;;
  mips | powerpc) compile ;;
esac
