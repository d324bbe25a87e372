"""JFFS2 in both byte orders: a log of nodes, in which higher versions win."""

import re
import stat
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator

from .. import bits, compression
from ..compression import Codec, exactly
from ..limits import Budget
from ..tree import Entry, Tree, decode_name, split_device
from .base import Format, Found, expect

DIRENT, INODE = 0xE001, 0xE002
ACCURATE = 0x2000  # Cleared in place when a node becomes obsolete.
ROOT = 1
END_MARK = b"\xde\xad\xc0\xde"  # OpenWrt's, between the image and the free space.
MAX_JUNK = 1 << 16  # More than this between two nodes, and the second is another filesystem's.


def _rtime(block: bytes, limit: int) -> bytes:
    out, last_seen = bytearray(), [0] * 256
    for value, repeat in zip(block[::2], block[1::2], strict=False):
        out.append(value)
        source, last_seen[value] = last_seen[value], len(out)
        for at in range(source, source + repeat):
            out.append(out[at])
        if len(out) >= limit:
            break
    return bytes(out)


CODECS: dict[int, Codec] = {
    0: lambda block, _: block,
    1: lambda _, limit: bytes(limit),
    2: _rtime,
    6: compression.inflate,
    7: compression.lzo,
    8: lambda block, limit: compression.lzma_raw(block, limit, lc=0, lp=0, pb=0),
}


def _crc(data: bytes | memoryview) -> int:
    return zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF


class Log:
    def __init__(self, data: memoryview, budget: Budget) -> None:
        self.order: bits.Order = "little" if data[0] == 0x85 else "big"
        self.prefix, self.budget = bits.prefix(self.order), budget
        self.names: dict[int, dict[str, tuple[int, int]]] = defaultdict(dict)
        self.inodes: dict[int, list[tuple[int, memoryview]]] = defaultdict(list)
        self.size = self.junk = 0
        expect(self._header(data))
        magic = re.compile(re.escape(bytes(data[:2])))
        at = 0
        while match := magic.search(data, at):
            at = match.start()
            header = self._header(data[at:])
            if not header:
                at += 2
                continue
            junk = bytes(data[self.size : at]).replace(END_MARK, b"").translate(None, b"\0\xff")
            if len(junk) > MAX_JUNK:
                break
            self.junk += len(junk)
            self._record(header[0], memoryview(exactly(header[1], data[at:])))
            self.size = at = at + (header[1] + 3 & ~3)

    def _header(self, data: memoryview) -> tuple[int, int] | None:
        if len(data) < 12:
            return None
        magic, kind, size, crc = struct.unpack_from(self.prefix + "HHII", data)
        sound = _crc(struct.pack(self.prefix + "HHI", magic, kind | ACCURATE, size)) == crc
        return (kind, size) if sound and size >= 12 else None

    def _record(self, kind: int, node: memoryview) -> None:
        if kind == DIRENT:
            parent, version, inode, size = struct.unpack_from(self.prefix + "III4xB", node, 12)
            name = decode_name(node[40 : 40 + size])
            self.names[parent][name] = max(self.names[parent].get(name, (0, 0)), (version, inode))
        elif kind == INODE:
            inode, version = struct.unpack_from(self.prefix + "II", node, 12)
            self.inodes[inode].append((version, node))

    def children(self, folder: int) -> Iterator[tuple[str, int]]:
        return ((name, inode) for name, (_, inode) in self.names[folder].items() if inode)

    def entry(self, inode: int) -> Entry:
        nodes = [node for _, node in sorted(self.inodes[inode], key=lambda pair: pair[0])]
        if not nodes:
            raise ValueError("a file's inode is missing")
        mode, uid, gid, size, mtime = struct.unpack_from(self.prefix + "IHHI4xI", nodes[-1], 20)
        entry = Entry(mode & 0xFFFF, uid, gid, mtime)
        if stat.S_ISREG(mode):
            self.budget.spend_bytes(size)
            content = bytearray(size)
            for node in nodes:
                then, offset = struct.unpack_from(self.prefix + "I12xI", node, 28)
                piece = self._payload(node, size)[: max(size - offset, 0)]
                content[offset : offset + len(piece)] = piece
                if node is not nodes[-1] and offset + len(piece) < then < size and not piece:
                    content[then:] = bytes(size - then)  # A truncation, before it grew again.
            entry.data = bytes(content)
        elif stat.S_ISLNK(mode):
            entry.target = decode_name(self._payload(nodes[-1], 4096))
        elif stat.S_ISCHR(mode) or stat.S_ISBLK(mode):
            entry.device = split_device(int.from_bytes(self._payload(nodes[-1], 4), self.order))
        return entry

    def _payload(self, node: memoryview, limit: int) -> bytes:
        stored, size, method, crc = struct.unpack_from(self.prefix + "IIB3xI", node, 48)
        block = exactly(stored, node[68:])
        if method not in CODECS:
            raise ValueError(f"its compression method {method} is unknown")
        if stored and _crc(block) != crc:
            raise ValueError("a file's data is corrupt")
        size = min(size, max(limit, 1 << 16))
        return exactly(size, CODECS[method](block, size))


def read(data: memoryview, budget: Budget) -> Found:
    log = Log(data, budget)
    tree = Tree(budget)
    tree.add_all(ROOT, log.children, log.entry)
    damage = f"{log.junk} bytes between its nodes are corrupt" if log.junk else ""
    return Found(log.size, f"{log.order}-endian", tree=tree, damage=damage)


# A filesystem starts with a name, an inode or a clean marker.
_TYPES = (DIRENT, INODE, 0x2003)
MAGICS = tuple(struct.pack(order + "HH", 0x1985, kind) for order in "<>" for kind in _TYPES)
FORMAT = Format("jffs2", MAGICS, read, is_filesystem=True)
