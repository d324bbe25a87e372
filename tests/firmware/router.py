"""An image of one of our programs and Debian's C library, for any processor."""

import gzip
import os
import subprocess
from pathlib import Path

from tests.firmware import images
from tests.support import ROOT

ROUTER = ROOT / "examples/firmware/router.c"
NESTED = ROOT / "tests/firmware/specimen/nested.c"
NVRAM = b"lan_ipaddr=192.168.7.1\nserial=SN-0042-XYZ\n"


def part(name):
    """The folder that `firmware fetch` has made."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path(os.environ.get("BLASTCELL_CACHE") or caches / "blastcell")
    return max(cache.glob(f"standins/{name}-{'?' * 16}"), key=os.path.getmtime)


def compiler(processor):
    return part(f"tools-{processor}") / "bin/target-gcc"


def build(folder, processor, nvram=NVRAM, source=ROUTER, more_files=None):
    program = folder / "router"
    gcc = compiler(processor)
    subprocess.run(
        [gcc, "-w", "-Wl,-rpath,/lib,--dynamic-linker=/lib/ld.so", source, "-o", program],
        check=True,
    )
    libc = Path(subprocess.check_output([gcc, "-print-file-name=libc.so.6"], text=True).strip())
    loader = next(libc.parent.glob("ld*.so.?"))
    files = {
        "sbin/init": program.read_bytes(),
        "lib/libc.so.6": libc.read_bytes(),
        f"lib/{loader.name}": loader.read_bytes(),
        "etc/nvram.default": nvram,
    } | (more_files or {})
    links = {"lib/ld.so": loader.name, "bin/sh": "/sbin/init"}
    (folder / "router.bin").write_bytes(images.trx(gzip.compress(images.tar(files, links), 1)))
    return folder / "router.bin"
