"""An image of specimen/router.c and Debian's C library, for any architecture."""

import gzip
import subprocess
from pathlib import Path

from tests.firmware import images

NVRAM = b"lan_ipaddr=192.168.7.1\nserial=SN-0042-XYZ\n"


def build(folder, triple, nvram=NVRAM):
    program, source = folder / "router", Path(__file__).parent / "specimen/router.c"
    compiler = ["clang-16", f"--target={triple}", "-fuse-ld=lld-16", "-w", "-Wl,-rpath,/lib"]
    subprocess.run(
        [*compiler, "-Wl,--dynamic-linker=/lib/ld.so", source, "-o", program], check=True
    )
    libraries = Path("/usr", triple, "lib")
    loader = next(libraries.glob("ld*.so.?"))
    files = {
        "sbin/init": program.read_bytes(),
        "lib/libc.so.6": (libraries / "libc.so.6").read_bytes(),
        f"lib/{loader.name}": loader.read_bytes(),
        "etc/nvram.default": nvram,
    }
    links = {"lib/ld.so": loader.name, "bin/sh": "/sbin/init"}
    (folder / "router.bin").write_bytes(images.trx(gzip.compress(images.tar(files, links), 1)))
    return folder / "router.bin"
