"""Recognises a root filesystem, and the processor that its programs are for."""

import stat
from collections import Counter

from .tree import Tree

USUAL = ("/bin", "/sbin", "/etc", "/lib", "/usr", "/dev", "/proc", "/init")
MACHINES = {
    3: "x86",
    8: "mips",
    20: "powerpc",
    21: "powerpc64",
    40: "arm",
    42: "superh",
    62: "x86_64",
    183: "aarch64",
    243: "riscv",
}


def find_root(tree: Tree) -> bool:
    """Whether the tree is a root, once any folders that merely wrap it are taken off."""
    folder = ""
    for _ in range(4):
        if sum(folder + name in tree.entries for name in USUAL) >= 2:
            if folder:
                tree.descend(folder)
            return True
        inside = [path for path in tree.entries if path.rpartition("/")[0] == folder]
        if len(inside) != 1 or not stat.S_ISDIR(tree.entries[inside[0]].mode):
            break
        folder = inside[0]
    return False


def processor(tree: Tree) -> tuple[str | None, str | None]:
    """The architecture and byte order of most ELF files."""
    votes: Counter[tuple[str, str]] = Counter()
    for _, entry in tree.files():
        if entry.data.startswith(b"\x7fELF") and len(entry.data) >= 20:
            big = entry.data[5] == 2
            machine = int.from_bytes(entry.data[18:20], "big" if big else "little")
            name = MACHINES.get(machine, f"machine-{machine}")
            wide = name == "mips" and entry.data[4] == 2
            votes["mips64" if wide else name, "big" if big else "little"] += 1
    return votes.most_common(1)[0][0] if votes else (None, None)
