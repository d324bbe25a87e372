"""Broadcom's TRX header."""

import struct
import zlib

from ..limits import Budget
from .base import Format, Found, checksum_damage, expect


def read(data: memoryview, _: Budget) -> Found:
    expect(len(data) >= 32)
    size, crc, version, first = struct.unpack_from("<II2xHI", data, 4)
    header = 28 if version == 1 else 32
    expect(version in (1, 2) and header <= first < min(size, 4096))
    # Version 2 leaves some flag bytes out of its checksum.
    intact = size <= len(data) and (version == 2 or zlib.crc32(data[12:size]) ^ 0xFFFFFFFF == crc)
    return Found(header, f"version {version}, {size} bytes", damage=checksum_damage(intact))


FORMAT = Format("trx", (b"HDR0",), read)
