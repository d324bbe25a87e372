"""squashfs 2 to 4 in both byte orders, with the LZMA variants that vendors patched in.

unsquashfs reads none of those variants, and keeps owners and device nodes only for root.
"""

import stat
from collections.abc import Iterator
from functools import lru_cache

from .. import bits, compression
from ..compression import Codec, exactly
from ..limits import Budget
from ..tree import Entry, Tree, decode_name, split_device
from .base import DAMAGE, Format, Found, expect
from .squashfs_layouts import LAYOUTS

METADATA_SIZE = 8192
NO_FRAGMENT = 0xFFFFFFFF
STORED_BLOCK = 1 << 24
STORED_METADATA = 1 << 15
CHECK_BYTE_FLAG = 4  # Before version 4: a marker follows the length of each metadata block.
SAME_AS_OWNER = 255

DECLARED = {1: "gzip", 2: "lzma", 3: "lzo", 4: "xz", 5: "lz4", 6: "zstd"}
# Vendors change the compression without saying so in the superblock, so each is tried.
CODECS: tuple[tuple[str, Codec], ...] = (
    ("gzip", compression.inflate),
    ("xz", compression.xz),
    ("zstd", compression.zstd),
    ("lzma", compression.lzma_after(13)),
    ("lzma", compression.lzma_after(5)),
    ("lzma", compression.lzma_raw),
    ("lzma", lambda block, limit: compression.lzma_raw(block.removeprefix(b"7zip"), limit)),
    ("lzma", lambda b, limit: compression.lzma_raw(b[4:], limit, pb=b[0], lc=b[1], lp=b[2])),
    ("lzo", compression.lzo),
    ("lz4", compression.lz4),
)


class Volume:
    def __init__(self, data: memoryview, order: bits.Order, major: int, budget: Budget) -> None:
        self.order, self.major, self.budget = order, major, budget
        self.layout = LAYOUTS[major]
        self.head = bits.unpack(self.layout.superblock, data, order)
        self.data = data
        self.codec: Codec = compression.inflate
        self.metadata = lru_cache(maxsize=256)(self._metadata)
        self.fragment = lru_cache(maxsize=32)(self._fragment)

    def read_tree(self) -> tuple[str, Tree]:
        """With the first codec that reads it all, since any table may be stored as it is."""
        before = self.budget.bytes_used, self.budget.files_used
        cause = "it is corrupt, or its compression is unknown"
        declared = DECLARED.get(self.head.get("compression", 0))
        for name, self.codec in sorted(CODECS, key=lambda one: one[0] != declared):  # noqa: B020
            self.budget.bytes_used, self.budget.files_used = before
            self.metadata.cache_clear()
            self.fragment.cache_clear()
            tree = Tree(self.budget)
            try:
                tree.add_all(self.head["root"], self.children, self.entry)
            except DAMAGE:
                if any(entry.data for entry in tree.entries.values()):
                    cause = "it is corrupt"
            else:
                return name, tree
        raise ValueError(cause)

    def children(self, reference: int) -> Iterator[tuple[str, int]]:
        kind, inode, _ = self._inode(reference)
        if kind != stat.S_IFDIR:
            raise ValueError("a folder is corrupt")
        cursor = Cursor(self, self.head["folder_table"] + inode["start"], inode["offset"])
        while cursor.consumed < inode["size"] - self.layout.folder_overhead:
            header = cursor.record(self.layout.folder_header)
            for _number in range(header["count"] + 1):
                entry = cursor.record(self.layout.folder_entry)
                name = decode_name(cursor.read(entry["size"] + 1))
                if not name:
                    raise ValueError("a folder is corrupt")
                yield name, header["start"] << 16 | entry["offset"]

    def entry(self, reference: int) -> Entry:
        kind, inode, cursor = self._inode(reference)
        uid, gid = self._owner(inode["uid"], inode["gid"])
        entry = Entry(kind | inode["mode"] & 0o7777, uid, gid, inode.get("mtime", 0))
        entry.device = split_device(inode.get("device", 0))
        if kind == stat.S_IFLNK:
            entry.target = decode_name(cursor.read(inode["size"]))
        elif kind == stat.S_IFREG:
            entry.data = self._content(inode, cursor)
        return entry

    def _inode(self, reference: int) -> tuple[int, dict[str, int], "Cursor"]:
        cursor = Cursor(self, self.head["inode_table"] + (reference >> 16), reference & 0xFFFF)
        inode = cursor.record(self.layout.inode)
        kind, rest = self.layout.inodes[inode["type"]]
        return kind, inode | cursor.record(rest), cursor

    def _owner(self, uid: int, gid: int) -> tuple[int, int]:
        if self.major == 4:
            user, group = (self._lookup("uid_table", "id:32", n)["id"] for n in (uid, gid))
            return user, group
        user = bits.unpack("id:32", self.data[self.head["uid_table"] + 4 * uid :], self.order)["id"]
        if gid == SAME_AS_OWNER:
            return user, user
        groups = self.data[self.head["gid_table"] + 4 * gid :]
        return user, bits.unpack("id:32", groups, self.order)["id"]

    def _content(self, inode: dict[str, int], cursor: "Cursor") -> bytes:
        self.budget.spend_bytes(inode["size"])
        block_size, left, at = self.head["block_size"], inode["size"], inode["start"]
        pieces = []
        while left >= block_size or (left and inode["fragment"] == NO_FRAGMENT):
            word, size = cursor.record("word:32")["word"], min(left, block_size)
            pieces.append(exactly(size, self._block(at, word)) if word else bytes(size))
            at += word & ~STORED_BLOCK
            left -= size
        if left:
            pieces.append(exactly(left, self.fragment(inode["fragment"])[inode["offset"] :]))
        return b"".join(pieces)

    def _block(self, at: int, word: int) -> bytes:
        raw = exactly(word & ~STORED_BLOCK, self.data[at:])
        return raw if word & STORED_BLOCK else self.codec(raw, self.head["block_size"])

    def _fragment(self, number: int) -> memoryview:
        record = self._lookup("fragment_table", self.layout.fragment, number)
        return memoryview(self._block(record["start"], record["size"]))

    def _lookup(self, table: str, layout: str, number: int) -> dict[str, int]:
        block, offset = divmod(number * bits.size_of(layout), METADATA_SIZE)
        pointer = self.data[self.head[table] + block * bits.size_of(self.layout.pointer) :]
        at = bits.unpack(self.layout.pointer, pointer, self.order)["at"]
        return Cursor(self, at, offset).record(layout)

    def _metadata(self, at: int) -> tuple[bytes, int]:
        """A block's content, and where the next one starts."""
        word = int.from_bytes(exactly(2, self.data[at:]), self.order)
        at += 3 if self.major < 4 and self.head["flags"] & CHECK_BYTE_FLAG else 2
        raw = exactly(word & ~STORED_METADATA, self.data[at:])
        content = raw if word & STORED_METADATA else self.codec(raw, METADATA_SIZE)
        if not content:
            raise ValueError("a metadata block is empty")
        return content, at + len(raw)


class Cursor:
    """Reads on through consecutive metadata blocks."""

    def __init__(self, volume: Volume, block: int, offset: int) -> None:
        self.volume, self.block, self.offset, self.consumed = volume, block, offset, 0

    def read(self, size: int) -> bytes:
        self.consumed += size
        out = b""
        while len(out) < size:
            content, following = self.volume.metadata(self.block)
            piece = content[self.offset : self.offset + size - len(out)]
            out += piece
            self.offset += len(piece)
            if self.offset >= len(content):
                self.block, self.offset = following, 0
        return out

    def record(self, layout: str) -> dict[str, int]:
        return bits.unpack(layout, self.read(bits.size_of(layout)), self.volume.order)


def read(data: memoryview, budget: Budget) -> Found:
    expect(len(data) >= 119)
    order: bits.Order = "little" if data[28] else "big"
    major = int.from_bytes(data[28:30], order)
    expect(major in LAYOUTS)
    volume = Volume(data, order, major, budget)
    head = volume.head
    expect(12 <= head["block_log"] <= 20 and head["block_size"] == 1 << head["block_log"])
    if head["size"] > len(data):
        raise ValueError(f"it is cut short: {len(data)} of {head['size']} bytes are there")
    codec, tree = volume.read_tree()
    return Found(head["size"], f"{major}.{head['minor']}, {order}-endian, {codec}", tree=tree)


MAGICS = (b"hsqs", b"sqsh", b"shsq", b"qshs", b"hsqt", b"tqsh", b"sqlz")
FORMAT = Format("squashfs", MAGICS, read, is_filesystem=True)
