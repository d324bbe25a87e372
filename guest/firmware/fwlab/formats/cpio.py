"""cpio archives in the "newc" form, which initramfs uses."""

import re
import stat

from ..compression import exactly
from ..limits import Budget
from ..tree import Entry, Tree, decode_name
from .base import Format, Found, expect

HEADER = re.compile(rb"07070[12]" + rb"([0-9A-Fa-f]{8})" * 13)


def read(data: memoryview, budget: Budget) -> Found:
    expect(HEADER.match(data))
    tree, at = Tree(budget), 0
    linked: dict[int, list[Entry]] = {}
    while header := HEADER.match(data, at):
        fields = [int(field, 16) for field in header.groups()]
        inode, mode, uid, gid, links, mtime, size, _, _, major, minor, name_size, _ = fields
        name = decode_name(exactly(name_size, data[header.end() :]))
        start = header.end() + name_size + 3 & ~3
        at = start + size + 3 & ~3
        if name == "TRAILER!!!":
            return Found(at, tree=tree)
        entry = Entry(mode, uid, gid, mtime, device=(major, minor))
        content = exactly(size, data[start:])
        if stat.S_ISLNK(mode):
            entry.target = decode_name(content)
        elif stat.S_ISREG(mode):
            # Of several hard links, only one carries the data.
            names = linked.setdefault(inode, []) if links > 1 else []
            names.append(entry)
            for sharer in names if content else [entry]:
                sharer.data = content or names[0].data
                budget.spend_bytes(len(sharer.data))
        tree.add(name, entry)
    raise ValueError("it is cut short")


FORMAT = Format("cpio", (b"070701", b"070702"), read)
