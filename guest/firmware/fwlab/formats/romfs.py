"""romfs, which keeps no owners and, of the mode, only whether a file is executable."""

import stat
import struct
from collections.abc import Iterator

from ..compression import exactly
from ..limits import Budget
from ..tree import Entry, Tree, decode_name
from .base import Format, Found, expect

HARD_LINK, EXECUTABLE = 0, 8
TYPES = {
    1: stat.S_IFDIR | 0o755,
    2: stat.S_IFREG | 0o644,
    3: stat.S_IFLNK | 0o777,
    4: stat.S_IFBLK | 0o600,
    5: stat.S_IFCHR | 0o600,
    6: stat.S_IFSOCK | 0o644,
    7: stat.S_IFIFO | 0o644,
}


class Volume:
    """Files are known by the offset of their header; the superblock stands for the root."""

    def __init__(self, data: memoryview, budget: Budget) -> None:
        self.data, self.budget = data, budget

    def _name(self, header: int) -> tuple[str, int]:
        """The name, and the offset of what follows it."""
        raw = bytes(self.data[header + 16 : header + 272]).split(b"\0")[0]
        return decode_name(raw), header + 16 + (len(raw) + 16 & ~15)

    def children(self, folder: int) -> Iterator[tuple[str, int]]:
        at = struct.unpack_from(">I", self.data, folder + 4)[0] if folder else self._name(0)[1]
        seen = set()
        while at and at != folder:
            if at in seen:
                raise ValueError("a folder's entries form a loop")
            seen.add(at)
            word, link = struct.unpack_from(">II", self.data, at)
            name = self._name(at)[0]
            if name not in (".", ".."):
                yield name, link if word & 7 == HARD_LINK else at
            at = word & ~15

    def entry(self, at: int) -> Entry:
        word, extra, size = struct.unpack_from(">III", self.data, at)
        entry = Entry(TYPES[word & 7] | (0o111 if word & EXECUTABLE else 0))
        self.budget.spend_bytes(size)
        content = exactly(size, self.data[self._name(at)[1] :])
        if stat.S_ISREG(entry.mode):
            entry.data = content
        elif stat.S_ISLNK(entry.mode):
            entry.target = decode_name(content)
        elif not stat.S_ISDIR(entry.mode):
            entry.device = extra >> 16, extra & 0xFFFF
        return entry


def read(data: memoryview, budget: Budget) -> Found:
    size = int.from_bytes(data[8:12], "big")
    words = min(size, 512, len(data)) // 4
    expect(size >= 32 and sum(struct.unpack_from(f">{words}I", data)) & 0xFFFFFFFF == 0)
    volume, tree = Volume(data, budget), Tree(budget)
    tree.add_all(0, volume.children, volume.entry)
    return Found(min(size, len(data)), tree=tree)


FORMAT = Format("romfs", (b"-rom1fs-",), read, is_filesystem=True)
