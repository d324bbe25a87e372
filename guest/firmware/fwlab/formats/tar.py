"""tar archives."""

import io
import stat
import tarfile

from ..compression import exactly
from ..limits import Budget
from ..tree import Entry, Tree
from .base import Format, Found, NotThisFormat

TYPES = {
    tarfile.DIRTYPE: stat.S_IFDIR,
    tarfile.SYMTYPE: stat.S_IFLNK,
    tarfile.CHRTYPE: stat.S_IFCHR,
    tarfile.BLKTYPE: stat.S_IFBLK,
    tarfile.FIFOTYPE: stat.S_IFIFO,
}


def read(data: memoryview, budget: Budget) -> Found:
    try:
        tarfile.TarInfo.frombuf(bytes(data[: tarfile.BLOCKSIZE]), "utf-8", "surrogateescape")
    except tarfile.HeaderError as error:
        raise NotThisFormat from error
    tree = Tree(budget)
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8") as archive:
        for member in archive:
            if member.islnk():
                tree.add_hard_link(member.name, member.linkname)
                continue
            mode = TYPES.get(member.type, stat.S_IFREG) | member.mode & 0o7777
            entry = Entry(mode, member.uid, member.gid, int(member.mtime))
            entry.device = member.devmajor, member.devminor
            if member.issym():
                entry.target = member.linkname
            elif content := archive.extractfile(member):
                budget.spend_bytes(max(member.size, 0))
                entry.data = exactly(member.size, content.read())
            tree.add(member.name, entry)
        end = archive.offset
    # tarfile takes a missing or corrupt header for the archive's end.
    if any(exactly(tarfile.BLOCKSIZE, data[end:])):
        raise ValueError("a header is corrupt")
    return Found(end, tree=tree)


FORMAT = Format("tar", (b"ustar",), read, magic_offset=257)
