"""Recognises a root filesystem, and the processor that its programs are for."""

import stat
from collections import Counter

from .tree import Tree

USUAL = ("/bin", "/sbin", "/etc", "/lib", "/usr", "/dev", "/proc", "/init")
STARTERS = ("/init", "/linuxrc", "/sbin/init", "/bin/init", "/sbin/rc", "/bin/sh", "/bin/busybox")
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


def _usual_names(tree: Tree, folder: str) -> int:
    return sum(folder + name in tree.entries for name in USUAL)


def can_boot(tree: Tree, folder: str = "") -> bool:
    """An application's partition may have /bin and /lib too, but has no init."""
    return any(folder + path in tree.entries for path in STARTERS)


def root_folders(tree: Tree) -> list[str]:
    """The outermost folders that look like a root filesystem. "" is the tree itself."""
    found: list[str] = []
    folders = [path for path, entry in tree.entries.items() if stat.S_ISDIR(entry.mode)]
    for folder in ["", *sorted(folders)]:
        if _usual_names(tree, folder) < 2 or folder.startswith(tuple(f"{f}/" for f in found)):
            continue
        if can_boot(tree, folder) or all(path.startswith(f"{folder}/") for path, _ in tree.files()):
            found.append(folder)
    return found


def processor(tree: Tree) -> tuple[str | None, str | None]:
    """The architecture and byte order of what starts first, or else of most ELF files."""
    votes: Counter[tuple[str, str]] = Counter()
    starters = [e for e in map(tree.find, STARTERS) if e and e.data.startswith(b"\x7fELF")]
    for entry in starters or [entry for _, entry in tree.binaries()]:
        if len(entry.data) >= 20:
            big = entry.data[5] == 2
            machine = int.from_bytes(entry.data[18:20], "big" if big else "little")
            name = MACHINES.get(machine, f"machine-{machine}")
            wide = name == "mips" and entry.data[4] == 2
            votes["mips64" if wide else name, "big" if big else "little"] += 1
    return votes.most_common(1)[0][0] if votes else (None, None)
