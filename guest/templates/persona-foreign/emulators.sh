#!/bin/bash
# Has the kernel hand each foreign ELF file to qemu-user. Only the type's byte order and the
# machine are matched, since samples often damage the rest of their header.
set -eu

# register EMULATOR CLASS TYPE_AND_MACHINE
register() {
  local skip='\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00' type='\xfe\xff'
  [[ $3 == '\x02'* ]] || type='\xff\xfe'
  printf '%s\n' ":$1:M::\\x7fELF\\x0$2$skip$3:\\xff\\xff\\xff\\xff\\xff$skip$type\\xff\\xff:/usr/bin/qemu-$1:" \
    >>/etc/binfmt.d/qemu.conf
}

register arm 1 '\x02\x00\x28\x00'
register armeb 1 '\x00\x02\x00\x28'
register aarch64 2 '\x02\x00\xb7\x00'
register mips 1 '\x00\x02\x00\x08'
register mipsel 1 '\x02\x00\x08\x00'
register mips64 2 '\x00\x02\x00\x08'
register mips64el 2 '\x02\x00\x08\x00'
register ppc 1 '\x00\x02\x00\x14'
register ppc64 2 '\x00\x02\x00\x15'
register ppc64le 2 '\x02\x00\x15\x00'
register riscv32 1 '\x02\x00\xf3\x00'
register riscv64 2 '\x02\x00\xf3\x00'
register sh4 1 '\x02\x00\x2a\x00'
register m68k 1 '\x00\x02\x00\x04'
register sparc 1 '\x00\x02\x00\x02'
register sparc32plus 1 '\x00\x02\x00\x12'
register sparc64 2 '\x00\x02\x00\x2b'
/lib/systemd/systemd-binfmt
