"""UBI: erase blocks in any order, which are put together into volumes."""

import re
import struct
import zlib
from collections import defaultdict
from math import gcd

from ..limits import Budget
from ..tree import decode_name
from .base import Format, Found, expect

LAYOUT_VOLUME = 0x7FFFEFFF
VOLUME_RECORD = 172
STATIC = 2


def _sound(data: memoryview, magic: bytes) -> bool:
    crc = int.from_bytes(data[60:64], "big")
    return data[:4] == magic and zlib.crc32(data[:60]) ^ 0xFFFFFFFF == crc


def read(data: memoryview, budget: Budget) -> Found:
    expect(_sound(data, b"UBI#"))
    starts = [m.start() for m in re.finditer(b"UBI#", data) if _sound(data[m.start() :], b"UBI#")]
    block_size = gcd(*starts)
    expect(block_size)
    # By volume and logical block: the sequence number and the content.
    volumes: dict[int, dict[int, tuple[int, memoryview]]] = defaultdict(dict)
    capacity = {}
    for start in starts:
        block = data[start : start + block_size]
        header_at, data_at = struct.unpack_from(">II", block, 16)
        if not _sound(block[header_at:], b"UBI!"):
            continue
        kind, volume, number, used, padding, sequence = struct.unpack_from(
            ">5xB2xII4xI4xI8xQ", block, header_at
        )
        capacity[volume] = max(block_size - data_at - padding, 0)
        if sequence >= volumes[volume].get(number, (0,))[0]:
            size = used if kind == STATIC else capacity[volume]
            volumes[volume][number] = sequence, block[data_at : data_at + size]
    table = volumes.pop(LAYOUT_VOLUME, {}).get(0, (0, memoryview(b"")))[1]
    found = Found(min(starts[-1] + block_size, len(data)), f"{block_size >> 10} KiB erase blocks")
    for volume, blocks in sorted(volumes.items()):
        size = capacity[volume]
        budget.spend_bytes((max(blocks) + 1) * size)
        content = bytearray(b"\xff") * ((max(blocks) + 1) * size)
        for number, (_, piece) in blocks.items():
            content[number * size : number * size + len(piece)] = piece
        name = decode_name(table[volume * VOLUME_RECORD + 16 :][:128])
        found.parts.append((name or f"volume {volume}", bytes(content)))
    return found


FORMAT = Format("ubi", (b"UBI#",), read)
