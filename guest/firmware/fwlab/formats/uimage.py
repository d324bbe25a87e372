"""U-Boot's legacy image header."""

import struct
import zlib

from ..limits import Budget
from ..tree import decode_name
from .base import Format, Found, checksum_damage, expect

HEADER = 64


def read(data: memoryview, _: Budget) -> Found:
    expect(len(data) >= HEADER)
    header_crc, size, data_crc = struct.unpack_from(">I4xI8xI", data, 4)
    expect(zlib.crc32(bytes(data[:4]) + bytes(4) + bytes(data[8:HEADER])) == header_crc)
    intact = zlib.crc32(data[HEADER : HEADER + size]) == data_crc
    return Found(HEADER, decode_name(data[32:HEADER]), damage=checksum_damage(intact))


FORMAT = Format("uimage", (b"\x27\x05\x19\x56",), read)
