"""The on-disk records of each squashfs version, in the notation of bits.py."""

import stat
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    superblock: str
    inode: str  # What every inode starts with.
    inodes: dict[int, tuple[int, str]]  # By type number: the file's type, and the rest.
    folder_header: str
    folder_entry: str
    folder_overhead: int  # What a folder's size counts beyond its listing.
    fragment: str
    pointer: str  # Into a lookup table.


_OLD_SUPERBLOCK = (
    "magic:32 inodes:32 size:32 uid_table:32 gid_table:32 inode_table:32 folder_table:32 major:16 "
    "minor:16 _:16 block_log:16 flags:8 uids:8 gids:8 _:32 root:64 block_size:32 fragments:32 "
    "fragment_table:32"
)

V2 = Layout(
    superblock=_OLD_SUPERBLOCK,
    inode="type:4 mode:12 uid:8 gid:8",
    inodes={
        1: (stat.S_IFDIR, "size:19 offset:13 mtime:32 start:24"),
        2: (stat.S_IFREG, "mtime:32 start:32 fragment:32 offset:32 size:32"),
        3: (stat.S_IFLNK, "size:16"),
        4: (stat.S_IFBLK, "device:16"),
        5: (stat.S_IFCHR, "device:16"),
        6: (stat.S_IFIFO, ""),
        7: (stat.S_IFSOCK, ""),
        8: (stat.S_IFDIR, "size:27 offset:13 mtime:32 start:24"),
    },
    folder_header="count:8 start:24",
    folder_entry="offset:13 type:3 size:8",
    folder_overhead=0,
    fragment="start:32 size:32",
    pointer="at:32",
)

V3 = Layout(
    superblock="_:224 major:16 minor:16 _:16 block_log:16 flags:8 uids:8 gids:8 _:32 root:64 "
    "block_size:32 fragments:32 _:32 size:64 uid_table:64 gid_table:64 inode_table:64 "
    "folder_table:64 fragment_table:64",
    inode="type:4 mode:12 uid:8 gid:8 mtime:32 _:32",
    inodes={
        1: (stat.S_IFDIR, "_:32 size:19 offset:13 start:32"),
        2: (stat.S_IFREG, "start:64 fragment:32 offset:32 size:32"),
        3: (stat.S_IFLNK, "_:32 size:16"),
        4: (stat.S_IFBLK, "_:32 device:16"),
        5: (stat.S_IFCHR, "_:32 device:16"),
        6: (stat.S_IFIFO, ""),
        7: (stat.S_IFSOCK, ""),
        8: (stat.S_IFDIR, "_:32 size:27 offset:13 start:32"),
        9: (stat.S_IFREG, "_:32 start:64 fragment:32 offset:32 size:64"),
    },
    folder_header="count:8 start:32 _:32",
    folder_entry="offset:13 type:3 size:8 _:16",
    folder_overhead=3,
    fragment="start:64 size:32 _:32",
    pointer="at:64",
)

_V4_COMMON = {
    3: (stat.S_IFLNK, "_:32 size:32"),
    4: (stat.S_IFBLK, "_:32 device:32"),
    5: (stat.S_IFCHR, "_:32 device:32"),
    6: (stat.S_IFIFO, ""),
    7: (stat.S_IFSOCK, ""),
}

V4 = Layout(
    superblock="magic:32 inodes:32 _:32 block_size:32 fragments:32 compression:16 block_log:16 "
    "flags:16 uids:16 major:16 minor:16 root:64 size:64 uid_table:64 _:64 inode_table:64 "
    "folder_table:64 fragment_table:64",
    inode="type:16 mode:16 uid:16 gid:16 mtime:32 _:32",
    inodes={
        1: (stat.S_IFDIR, "start:32 _:32 size:16 offset:16"),
        2: (stat.S_IFREG, "start:32 fragment:32 offset:32 size:32"),
        8: (stat.S_IFDIR, "_:32 size:32 start:32 _:48 offset:16"),
        9: (stat.S_IFREG, "start:64 size:64 _:96 fragment:32 offset:32 _:32"),
        **_V4_COMMON,
        # The extended forms only add attributes at the end.
        **{number + 7: rest for number, rest in _V4_COMMON.items()},
    },
    folder_header="count:32 start:32 _:32",
    folder_entry="offset:16 _:16 type:16 size:16",
    folder_overhead=3,
    fragment="start:64 size:32 _:32",
    pointer="at:64",
)

LAYOUTS = {2: V2, 3: V3, 4: V4}
