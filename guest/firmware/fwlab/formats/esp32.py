"""An application for Espressif's ESP32: a header, and the segments to load."""

import struct
from functools import reduce
from operator import xor

from ..compression import exactly
from ..limits import Budget
from ..tree import decode_name
from .base import Format, Found, checksum_damage, expect

HEADER = 24
DESCRIPTION = 32  # The first segment starts with it.


def read(data: memoryview, budget: Budget) -> Found:
    expect(len(data) > 288 and data[0] == 0xE9 and 1 <= data[1] <= 16)
    found, at, checksum = Found(0, decode_name(data[DESCRIPTION + 48 :][:32])), HEADER, 0xEF
    for _ in range(data[1]):
        address, size = struct.unpack_from("<II", data, at)
        content = exactly(size, data[at + 8 :])
        budget.spend_bytes(size)
        found.parts.append((f"{address:#010x}", content))
        checksum = reduce(xor, content, checksum)
        at += 8 + size
    found.size = (at | 15) + 1
    found.damage = checksum_damage(data[at | 15] == checksum)
    return found


FORMAT = Format("esp32", (b"\x32\x54\xcd\xab",), read, magic_offset=DESCRIPTION)
