"""cramfs in both byte orders."""

import stat
import struct
from collections.abc import Iterator

from .. import bits, compression
from ..compression import exactly
from ..limits import Budget
from ..tree import Entry, Tree, decode_name, split_device
from .base import Format, Found, expect

INODE = "mode:16 uid:16 size:24 gid:8 name:6 offset:26"  # The last two count 4-byte words.
ROOT = 64
BLOCK = 4096
BOOT_PAD = 512  # Optional room before the superblock, which offsets include.


class Volume:
    def __init__(self, data: memoryview, budget: Budget) -> None:
        self.order: bits.Order = "little" if data[0] == 0x45 else "big"
        self.data, self.budget = data, budget
        self.shift = BOOT_PAD if self._inode(ROOT)["offset"] * 4 > BOOT_PAD else 0

    def _inode(self, at: int) -> dict[str, int]:
        return bits.unpack(INODE, self.data[at:], self.order)

    def children(self, folder: int) -> Iterator[tuple[str, int]]:
        inode = self._inode(folder)
        at = inode["offset"] * 4 - self.shift
        end = at + inode["size"]
        while at < end:
            following = at + 12 + self._inode(at)["name"] * 4
            yield decode_name(self.data[at + 12 : following]), at
            at = following

    def entry(self, at: int) -> Entry:
        inode = self._inode(at)
        entry = Entry(inode["mode"], inode["uid"], inode["gid"])
        if stat.S_ISREG(entry.mode):
            entry.data = self._content(inode)
        elif stat.S_ISLNK(entry.mode):
            entry.target = decode_name(self._content(inode))
        elif not stat.S_ISDIR(entry.mode):
            entry.device = split_device(inode["size"])
        return entry

    def _content(self, inode: dict[str, int]) -> bytes:
        self.budget.spend_bytes(inode["size"])
        count, table = -(-inode["size"] // BLOCK), inode["offset"] * 4 - self.shift
        ends = struct.unpack_from(f"{bits.prefix(self.order)}{count}I", self.data, max(table, 0))
        at, pieces = table + 4 * count, []
        for number, end in enumerate(ends):
            size = min(BLOCK, inode["size"] - number * BLOCK)
            block = exactly(end - self.shift - at, self.data[at:])
            pieces.append(exactly(size, compression.inflate(block, size)) if block else bytes(size))
            at = end - self.shift
        return b"".join(pieces)


def read(data: memoryview, budget: Budget) -> Found:
    expect(bytes(data[16:32]) == b"Compressed ROMFS")
    volume, tree = Volume(data, budget), Tree(budget)
    tree.add_all(ROOT, volume.children, volume.entry)
    size = int.from_bytes(data[4:8], volume.order) - volume.shift
    return Found(min(size, len(data)), f"{volume.order}-endian", tree=tree)


FORMAT = Format("cramfs", (b"\x45\x3d\xcd\x28", b"\x28\xcd\x3d\x45"), read, is_filesystem=True)
