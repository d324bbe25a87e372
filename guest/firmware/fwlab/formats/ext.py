"""ext2, ext3 and ext4, through libext2fs."""

import ctypes
import os
import stat
import struct
from contextlib import ExitStack

from ..compression import exactly
from ..limits import Budget
from ..tree import Entry, Tree, decode_name, split_device
from .base import Format, Found, expect

SUPERBLOCK = 1024
ROOT = 2
FLAG_64BITS = 0x20000
INLINE_TARGET = 60  # A shorter link target lies in the inode itself.
HAS_JOURNAL, NEEDS_RECOVERY, EXTENTS = 0x4, 0x4, 0x40
Visitor = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p
)


def _check(code: int) -> None:
    if code:
        raise ValueError(f"libext2fs cannot read it (error {code})")


class Volume:
    def __init__(self, data: memoryview, budget: Budget, cleanup: ExitStack) -> None:
        self.budget = budget
        self.library = ctypes.CDLL("libext2fs.so.2")
        file = cleanup.enter_context(open(os.memfd_create("ext"), "wb"))  # noqa: SIM115
        file.write(data)
        file.flush()
        self.handle = ctypes.c_void_p()
        path = f"/proc/self/fd/{file.fileno()}".encode()
        manager = ctypes.c_void_p.in_dll(self.library, "unix_io_manager")
        _check(
            self.library.ext2fs_open(path, FLAG_64BITS, 0, 0, manager, ctypes.byref(self.handle))
        )
        cleanup.callback(self.library.ext2fs_close, self.handle)

    def children(self, folder: int) -> list[tuple[str, int]]:
        found = []

        def visit(record: int, *_: object) -> int:
            inode, size = struct.unpack("<I2xB", ctypes.string_at(record, 7))
            found.append((decode_name(ctypes.string_at(record + 8, size)), inode))
            return 0

        _check(self.library.ext2fs_dir_iterate(self.handle, folder, 0, None, Visitor(visit), None))
        return [(name, inode) for name, inode in found if name not in (".", "..")]

    def entry(self, inode: int) -> Entry:
        raw = ctypes.create_string_buffer(128)
        _check(self.library.ext2fs_read_inode(self.handle, inode, raw))
        mode, uid, size, mtime, gid = struct.unpack_from("<HHI8xI4xH", raw)
        size_high, uid_high, gid_high = struct.unpack_from("<I8xHH", raw, 108)
        entry = Entry(mode, uid | uid_high << 16, gid | gid_high << 16, mtime)
        if stat.S_ISREG(mode):
            entry.data = self._content(inode, size | size_high << 32)
        elif stat.S_ISLNK(mode):
            inline = size < INLINE_TARGET
            entry.target = decode_name(
                raw.raw[40:][:size] if inline else self._content(inode, size)
            )
        elif stat.S_ISCHR(mode) or stat.S_ISBLK(mode):
            old, new = struct.unpack_from("<II", raw, 40)
            entry.device = split_device(old or new)
        return entry

    def _content(self, inode: int, size: int) -> bytes:
        self.budget.spend_bytes(size)
        file, got, out = ctypes.c_void_p(), ctypes.c_uint(), ctypes.create_string_buffer(size)
        _check(self.library.ext2fs_file_open(self.handle, inode, 0, ctypes.byref(file)))
        code = self.library.ext2fs_file_read(file, out, size, ctypes.byref(got))
        self.library.ext2fs_file_close(file)
        _check(code)
        return exactly(size, out.raw[: got.value])


def read(data: memoryview, budget: Budget) -> Found:
    expect(len(data) >= 2 * SUPERBLOCK)
    inodes, blocks, first, log, per_group = struct.unpack_from("<II12xII4xI", data, SUPERBLOCK)
    revision, group, compatible, incompatible = struct.unpack_from("<I10xHII", data, 1100)
    expect(inodes and blocks and log <= 6 and first == (log == 0) and revision <= 1)
    expect(0 < per_group <= 8192 << log and per_group % 8 == 0 and group == 0)
    size, tree = min(blocks * 1024 << log, len(data)), Tree(budget)
    with ExitStack() as cleanup:
        volume = Volume(data[:size], budget, cleanup)
        tree.add_all(ROOT, volume.children, volume.entry)
    version = 4 if incompatible & EXTENTS else 3 if compatible & HAS_JOURNAL else 2
    damage = "its journal was not replayed" if incompatible & NEEDS_RECOVERY else ""
    return Found(size, f"ext{version}", tree=tree, damage=damage)


# The magic number, and the high byte of the state that follows it.
MAGICS = tuple(b"\x53\xef" + bytes([state, 0]) for state in range(4))
FORMAT = Format("ext", MAGICS, read, magic_offset=SUPERBLOCK + 56, is_filesystem=True)
