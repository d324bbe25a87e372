"""Writes a tree as an archive and as a listing."""

import io
import json
import stat
import tarfile
from pathlib import Path

from .formats.tar import TYPES
from .tree import Entry, Tree

NAMES = {
    stat.S_IFREG: "file",
    stat.S_IFDIR: "folder",
    stat.S_IFLNK: "symlink",
    stat.S_IFCHR: "char",
    stat.S_IFBLK: "block",
    stat.S_IFIFO: "fifo",
    stat.S_IFSOCK: "socket",
}
TAR_TYPES = {kind: code for code, kind in TYPES.items()} | {stat.S_IFREG: tarfile.REGTYPE}


def to_json(value: object) -> str:
    r"""Bytes of a name that are not UTF-8 are spelled \xNN."""
    text = json.dumps(value, ensure_ascii=False)
    if text.isascii():
        return text
    return "".join(f"\\\\x{ord(c) & 0xFF:02x}" if "\udc80" <= c <= "\udcff" else c for c in text)


def _row(path: str, entry: Entry) -> dict[str, object]:
    kind = NAMES.get(stat.S_IFMT(entry.mode), "unknown")
    row: dict[str, object] = {"path": path, "type": kind, "mode": f"{entry.mode & 0o7777:04o}"}
    row |= {"uid": entry.uid, "gid": entry.gid}
    if kind == "file":
        row |= {"size": len(entry.data), "sha256": entry.sha256}
    elif kind == "symlink":
        row["target"] = entry.target
    elif kind in ("char", "block"):
        row["device"] = "{}:{}".format(*entry.device)
    return row


def write_listing(tree: Tree, offsets: dict[str, int], file: Path) -> None:
    with file.open("w", encoding="utf-8") as out:
        for path, entry in sorted(tree.entries.items()):
            place = {"offset": offsets[path]} if path in offsets else {}
            print(to_json(_row(path, entry) | place), file=out)


def write_archive(entries: dict[str, Entry], file: Path) -> dict[str, int]:
    """Returns where in it each regular file's content starts.

    Folders come before their content. tar cannot hold sockets, so only the listing has them.
    """
    offsets = {}
    with tarfile.open(file, "w", format=tarfile.GNU_FORMAT, encoding="utf-8") as archive:
        for path, entry in sorted(entries.items()):
            if stat.S_IFMT(entry.mode) not in TAR_TYPES:
                continue
            member = tarfile.TarInfo(path[1:])
            member.type = TAR_TYPES[stat.S_IFMT(entry.mode)]
            member.mode, member.size = entry.mode & 0o7777, len(entry.data)
            member.uid, member.gid = entry.uid & 0xFFFFFFFF, entry.gid & 0xFFFFFFFF
            member.mtime, member.linkname = entry.mtime & 0xFFFFFFFF, entry.target
            member.devmajor, member.devminor = (number & 0xFFFFF for number in entry.device)
            archive.addfile(member, io.BytesIO(entry.data))
            if member.isreg():
                padding = -member.size % tarfile.BLOCKSIZE
                offsets[path] = archive.offset - padding - member.size
    return offsets
