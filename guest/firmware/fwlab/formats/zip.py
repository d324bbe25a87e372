"""zip archives."""

import io
import re
import stat
import struct
import zipfile

from ..limits import Budget
from ..tree import Entry, Tree, decode_name
from .base import Format, Found, Unsupported, expect

UNIX = 3


def _size(data: memoryview) -> int:
    """Up to the end record that belongs to this archive, and not to one stored within it."""
    end = 0
    for match in re.finditer(rb"PK\x05\x06.{18}", data, re.DOTALL):
        size, start, comment = struct.unpack_from("<IIH", match[0], 12)
        end = match.end() + comment
        if start + size == match.start():
            break
    if not end:
        raise ValueError("it is cut short")
    return end


def read(data: memoryview, budget: Budget) -> Found:
    expect(len(data) >= 30)
    version, method, name_size = struct.unpack_from("<BxxxH16xH", data, 4)
    expect(10 <= version <= 63 and method <= 99 and 0 < name_size <= 4096)
    size, tree = _size(data), Tree(budget)
    try:
        with zipfile.ZipFile(io.BytesIO(data[:size])) as archive:
            for member in archive.infolist():
                if member.flag_bits & 1:
                    raise ValueError("it is encrypted with a password")
                mode = member.external_attr >> 16 if member.create_system == UNIX else 0
                budget.spend_bytes(member.file_size)
                if member.is_dir():
                    entry = Entry(stat.S_IFDIR | (mode & 0o7777 or 0o755))
                elif stat.S_ISLNK(mode):
                    entry = Entry(mode, target=decode_name(archive.read(member)))
                else:
                    entry = Entry(stat.S_IFREG | (mode & 0o7777 or 0o644))
                    entry.data = archive.read(member)
                tree.add(member.filename, entry)
    except NotImplementedError as error:
        raise Unsupported(str(error)) from error
    except OSError as error:
        raise ValueError(str(error)) from error
    return Found(size, tree=tree)


FORMAT = Format("zip", (b"PK\x03\x04",), read)
