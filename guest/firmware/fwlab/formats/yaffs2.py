"""YAFFS2: NAND pages, each followed by a spare area whose tags say whose page it is."""

import stat
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from .. import bits
from ..limits import Budget
from ..tree import Entry, Tree, decode_name, split_device
from .base import Format, Found, NotThisFormat

FILE, SYMLINK, FOLDER, HARD_LINK, SPECIAL = 1, 2, 3, 4, 5
ROOT = 1
ERASED = 0xFFFFFFFF
HEADER_FLAG = 1 << 31
# Nothing records the geometry, so the usual ones are tried.
PAGES = ((2048, 64), (4096, 128), (4096, 224), (8192, 256), (8192, 448), (1024, 32))


@dataclass(frozen=True)
class Page:
    sequence: int
    owner: int
    number: int  # 0 for a header; data counts from 1.
    content: memoryview
    end: int


def _pages(data: memoryview, prefix: str, size: int, spare: int, tags: int) -> Iterator[Page]:
    """Up to the first page that makes no sense."""
    for at in range(0, len(data) - size - spare + 1, size + spare):
        sequence, owner, number, used = struct.unpack_from(prefix + "4I", data, at + size + tags)
        if sequence == ERASED:
            continue
        if number == 0 or number & HEADER_FLAG:
            number, used = 0, size
            kind, _, unused = struct.unpack_from(prefix + "IIH", data, at)
            if not FILE <= kind <= SPECIAL or unused != 0xFFFF:
                return
        owner &= 0x0FFFFFFF
        if not 0x1000 <= sequence <= 0xEFFFFF00 or not 0 < owner < 1 << 18 or used > size:
            return
        yield Page(sequence, owner, number, data[at : at + used], at + size + spare)


class Volume:
    def __init__(self, pages: list[Page], prefix: str, budget: Budget) -> None:
        self.prefix, self.budget, self.page_size = prefix, budget, len(pages[0].content)
        self.objects: dict[int, dict[int, memoryview]] = defaultdict(dict)
        for page in sorted(pages, key=lambda page: page.sequence):
            self.objects[page.owner][page.number] = page.content
        self.names: dict[int, list[tuple[str, int]]] = defaultdict(list)
        for owner, parts in self.objects.items():
            if 0 in parts and owner != ROOT:
                kind, parent, original = struct.unpack_from(prefix + "II288xI", parts[0])
                name = decode_name(parts[0][10:266])
                self.names[parent].append((name, original if kind == HARD_LINK else owner))

    def entry(self, owner: int) -> Entry:
        parts = self.objects[owner]
        mode, uid, gid, mtime, size, device = struct.unpack_from(
            self.prefix + "III4xI4xI164xI", parts[0], 268
        )
        entry = Entry(mode & 0xFFFF, uid, gid, mtime)
        if stat.S_ISREG(mode):
            self.budget.spend_bytes(size)
            entry.data = b"".join(
                bytes(parts.get(number + 1, b"")).ljust(self.page_size, b"\0")
                for number in range(-(-size // self.page_size))
            )[:size]
        elif stat.S_ISLNK(mode):
            entry.target = decode_name(parts[0][300:460])
        elif not stat.S_ISDIR(mode):
            entry.device = split_device(device)
        return entry


def read(data: memoryview, budget: Budget) -> Found:
    order: bits.Order = "little" if data[0] else "big"
    prefix = bits.prefix(order)
    # The tags may follow a two-byte bad-block marker.
    layouts = [(size, spare, tags) for size, spare in PAGES for tags in (0, 2)]
    pages = max((list(_pages(data, prefix, *layout)) for layout in layouts), key=len)
    if len(pages) < 2 or pages[0].number != 0:
        raise NotThisFormat
    volume, tree = Volume(pages, prefix, budget), Tree(budget)
    tree.add_all(ROOT, volume.names.__getitem__, volume.entry)
    return Found(pages[-1].end, f"{order}-endian, {volume.page_size}-byte pages", tree=tree)


# The first page is the header of something in the root folder.
MAGICS = tuple(
    struct.pack(order + "IIH", kind, ROOT, 0xFFFF)
    for order in "<>"
    for kind in (FILE, SYMLINK, FOLDER)
)
FORMAT = Format("yaffs2", MAGICS, read, is_filesystem=True)
