"""U-Boot's Flattened Image Tree: a device tree whose /images nodes hold the payloads."""

import struct

from ..compression import exactly
from ..limits import Budget
from ..tree import decode_name
from .base import Format, Found, expect

BEGIN_NODE, END_NODE, PROPERTY, END = 1, 2, 3, 9


def _images(data: memoryview, at: int, strings: int) -> dict[str, dict[str, memoryview]]:
    images: dict[str, dict[str, memoryview]] = {}
    path: list[str] = []
    while (token := struct.unpack_from(">I", data, at)[0]) != END:
        at += 4
        if token == BEGIN_NODE:
            name = bytes(data[at : at + 256]).split(b"\0")[0]
            path.append(decode_name(name))
            at += len(name) + 4 & ~3
        elif token == END_NODE:
            path.pop()
        elif token == PROPERTY:
            size, name_at = struct.unpack_from(">II", data, at)
            if len(path) == 3 and path[1] == "images":
                key = decode_name(data[strings + name_at :][:64])
                images.setdefault(path[2], {})[key] = data[at + 8 : at + 8 + size]
            at += 8 + (size + 3 & ~3)
    return images


def read(data: memoryview, budget: Budget) -> Found:
    expect(len(data) >= 40)
    size, structure, strings, version = struct.unpack_from(">III4xI", data, 4)
    expect(version in (16, 17) and 40 <= structure < size and strings <= size)
    images = _images(data[:size], structure, strings)
    expect(images)  # Otherwise it is an ordinary device tree.
    found = Found(size)
    for name, properties in images.items():
        payload = properties.get("data")
        if payload is None:  # It lies behind the tree.
            if "data-position" in properties:
                start = int.from_bytes(properties["data-position"], "big")
            else:
                start = (size + 3 & ~3) + int.from_bytes(properties["data-offset"], "big")
            length = int.from_bytes(properties["data-size"], "big")
            payload = memoryview(exactly(length, data[start:]))
            found.size = max(found.size, start + length)
        budget.spend_bytes(len(payload))
        found.parts.append((name, bytes(payload)))
    return found


FORMAT = Format("fit", (b"\xd0\x0d\xfe\xed",), read)
