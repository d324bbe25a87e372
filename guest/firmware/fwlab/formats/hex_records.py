"""Intel HEX and Motorola S-records, which flash programmers read."""

import re
from collections.abc import Iterator

from ..limits import Budget
from .base import Format, Found, expect

INTEL = re.compile(rb":((?:[0-9A-Fa-f]{2}){5,260})(?:\s+|\Z)")
MOTOROLA = re.compile(rb"S(\d)((?:[0-9A-Fa-f]{2}){4,256})(?:\s+|\Z)")
MAX_GAP = 1 << 20  # A smaller one is erased flash, and a larger one starts another part.


def _checked(digits: bytes, total: int) -> bytes:
    record = bytes.fromhex(digits.decode())
    if sum(record) & 0xFF != total:
        raise ValueError("a record's checksum does not match")
    return record[:-1]


def _lines(pattern: re.Pattern[bytes], data: memoryview) -> Iterator[re.Match[bytes]]:
    first = pattern.match(data)
    expect(first and pattern.match(data, first.end()))
    at = 0
    while line := pattern.match(data, at):
        at = line.end()
        yield line


def _assemble(pieces: list[tuple[int, bytes]], size: int, budget: Budget) -> Found:
    parts: list[tuple[int, bytearray]] = []
    for address, piece in sorted(pieces):
        if not parts or address > parts[-1][0] + len(parts[-1][1]) + MAX_GAP:
            parts.append((address, bytearray()))
        start, content = parts[-1]
        growth = max(address - start + len(piece) - len(content), 0)
        budget.spend_bytes(growth)
        content += b"\xff" * growth
        content[address - start : address - start + len(piece)] = piece
    return Found(size, parts=[(f"{start:#010x}", bytes(content)) for start, content in parts])


def _intel(data: memoryview, budget: Budget) -> Found:
    pieces, base = list[tuple[int, bytes]](), 0
    for line in _lines(INTEL, data):
        record = _checked(line[1], 0)
        kind, content = record[3], record[4:]
        if kind == 0:
            pieces.append((base + int.from_bytes(record[1:3]), content))
        elif kind == 1:
            return _assemble(pieces, line.end(), budget)
        elif kind in (2, 4):
            base = int.from_bytes(content) << (4 if kind == 2 else 16)
    raise ValueError("it is cut short")


def _motorola(data: memoryview, budget: Budget) -> Found:
    pieces, end = list[tuple[int, bytes]](), 0
    for line in _lines(MOTOROLA, data):
        record, kind, end = _checked(line[2], 0xFF), int(line[1]), line.end()
        if 1 <= kind <= 3:
            pieces.append((int.from_bytes(record[1 : kind + 2]), record[kind + 2 :]))
    return _assemble(pieces, end, budget)


FORMATS = (
    Format("intel-hex", (b":0200000", b":10000000", b":20000000"), _intel),
    Format("s-record", (b"S00", b"S01", b"S02"), _motorola),
)
