"""UBIFS. Its nodes are replayed in the order of writing, which also covers the journal."""

import re
import stat
import struct
import zlib
from collections import defaultdict

from .. import compression
from ..compression import Codec, exactly
from ..limits import Budget
from ..tree import Entry, Tree, decode_name, split_device
from .base import Format, Found, expect

MAGIC = b"\x31\x18\x10\x06"
INODE, DATA, DIRENT, TRUNCATION, SUPERBLOCK = 0, 1, 2, 4, 6
ROOT = 1
BLOCK = 4096
CODECS: dict[int, Codec] = {
    0: lambda block, _: block,
    1: compression.lzo,
    2: compression.inflate_raw,
    3: compression.zstd,
}


def _node(data: memoryview) -> memoryview | None:
    crc, size = int.from_bytes(data[4:8], "little"), int.from_bytes(data[16:20], "little")
    sound = 24 <= size <= min(len(data), 1 << 20) and zlib.crc32(data[8:size]) ^ 0xFFFFFFFF == crc
    return data[:size] if sound else None


class Volume:
    def __init__(self, data: memoryview, budget: Budget) -> None:
        self.budget = budget
        self.inodes: dict[int, memoryview] = {}
        self.blocks: dict[int, dict[int, memoryview]] = defaultdict(dict)
        self.names: dict[int, dict[str, int]] = defaultdict(dict)
        self.corrupt = 0
        nodes, at, magic = [], 0, re.compile(re.escape(MAGIC))
        while match := magic.search(data, at):
            node = _node(data[match.start() :])
            at = match.start() + (len(node) if node else 4)
            if node:
                nodes.append(node)
            else:
                self.corrupt += 1
        for node in sorted(nodes, key=lambda node: int.from_bytes(node[8:16], "little")):
            self._replay(node)

    def _replay(self, node: memoryview) -> None:
        inode = int.from_bytes(node[24:28], "little")
        if node[20] == INODE:
            self.inodes[inode] = node
        elif node[20] == DATA:
            self.blocks[inode][int.from_bytes(node[28:32], "little") & 0x1FFFFFFF] = node
        elif node[20] == DIRENT:
            target, size = struct.unpack_from("<Q2xH", node, 40)
            self.names[inode][decode_name(node[56 : 56 + size])] = target
        elif node[20] == TRUNCATION:
            (size,) = struct.unpack_from("<Q", node, 48)
            self.blocks[inode] = {n: b for n, b in self.blocks[inode].items() if n * BLOCK < size}

    def children(self, folder: int) -> list[tuple[str, int]]:
        return [(name, inode) for name, inode in self.names[folder].items() if inode]

    def entry(self, inode: int) -> Entry:
        node = self.inodes[inode]
        size, mtime, uid, gid, mode, extra = struct.unpack_from("<Q16xQ16xIII4xI", node, 48)
        entry = Entry(mode & 0xFFFF, uid, gid, mtime)
        if stat.S_ISREG(mode):
            self.budget.spend_bytes(size)
            content = bytearray(size)
            for number, block in self.blocks[inode].items():
                length, method = struct.unpack_from("<IH", block, 40)
                piece = exactly(length, CODECS[method](bytes(block[48:]), BLOCK))
                content[number * BLOCK : number * BLOCK + length] = piece
            entry.data = bytes(content[:size])
        elif stat.S_ISLNK(mode):
            entry.target = decode_name(node[160 : 160 + extra])
        else:
            entry.device = split_device(int.from_bytes(node[160:164], "little"))
        return entry


def read(data: memoryview, budget: Budget) -> Found:
    expect(_node(data) and data[20] == SUPERBLOCK)
    block_size, blocks = struct.unpack_from("<II", data, 36)
    volume = Volume(data[: block_size * blocks], budget)
    if ROOT not in volume.inodes:
        raise ValueError("its root folder is missing")
    tree = Tree(budget)
    tree.add_all(ROOT, volume.children, volume.entry)
    damage = f"{volume.corrupt} of its nodes are corrupt" if volume.corrupt else ""
    return Found(min(block_size * blocks, len(data)), tree=tree, damage=damage)


FORMAT = Format("ubifs", (MAGIC,), read, is_filesystem=True)
