"""An ELF file as its loader sees it. Firmware is often stripped of its section headers."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

MAGIC = b"\x7fELF"
EXECUTABLE, SHARED = 2, 3
LOAD, DYNAMIC, INTERPRETER, STACK, RELRO = 1, 2, 3, 0x6474E551, 0x6474E552
HASH, STRINGS, SYMBOLS, RELA, RELA_SIZE, REL, REL_SIZE = 4, 5, 6, 7, 8, 17, 18
MALFORMED = (struct.error, LookupError, ValueError, OverflowError)


@dataclass(frozen=True)
class Segment:
    kind: int
    flags: int
    offset: int
    address: int
    size: int


class Elf:
    """Every method may raise one of MALFORMED."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._order = ">" if data[5] == 2 else "<"
        self._word = "Q" if data[4] == 2 else "I"
        self.word_size = struct.calcsize(self._word)
        header = "H14xW14xHH" if self.word_size == 8 else "H10xW10xHH"
        self.kind, table, size, count = self._unpack(header, 16)
        self.segments = [self._segment(table + n * size) for n in range(min(count, 64))]

    def _unpack(self, layout: str, at: int) -> tuple[int, ...]:
        return struct.unpack_from(self._order + layout.replace("W", self._word), self.data, at)

    def _segment(self, at: int) -> Segment:
        if self.word_size == 8:
            return Segment(*self._unpack("IIWW8xW", at))
        kind, offset, address, size, flags = self._unpack("III4xI4xI", at)
        return Segment(kind, flags, offset, address, size)

    def segment(self, kind: int) -> Segment | None:
        return next((one for one in self.segments if one.kind == kind), None)

    def _offset(self, address: int) -> int:
        for one in self.segments:
            if one.kind == LOAD and 0 <= address - one.address < one.size:
                return one.offset + address - one.address
        raise ValueError("an address is outside the file")

    @cached_property
    def dynamic(self) -> dict[int, int]:
        tags: dict[int, int] = {}
        if table := self.segment(DYNAMIC):
            for at in range(0, min(table.size, 1 << 16), 2 * self.word_size):
                tag, value = self._unpack("WW", table.offset + at)
                if not tag:
                    break
                tags[tag] = value
        return tags

    @cached_property
    def _relocations(self) -> dict[int, tuple[int, int | None]]:
        """By address: the symbol that a pointer counts from, and its addend if not in place."""
        found = {}
        for table, size, layout in ((REL, REL_SIZE, "WW"), (RELA, RELA_SIZE, "WWW")):
            if self.dynamic.get(size):
                start, step = self._offset(self.dynamic[table]), len(layout) * self.word_size
                for at in range(start, start + self.dynamic[size], step):
                    address, info, *addend = self._unpack(layout, at)
                    symbol = info >> (32 if self.word_size == 8 else 8)
                    found[address] = symbol, addend[0] if addend else None
        return found

    def _symbol(self, number: int) -> tuple[int, int, int]:
        """Where its name is, its section and its address."""
        start = self._offset(self.dynamic[SYMBOLS])
        if self.word_size == 8:
            name, section, address = self._unpack("I2xHW", start + 24 * number)
        else:
            name, address, section = self._unpack("II6xH", start + 16 * number)
        return name, section, address

    def pointer(self, address: int) -> int:
        symbol, addend = self._relocations.get(address, (0, None))
        value = self._unpack("W", self._offset(address))[0] if addend is None else addend
        return value + self._symbol(symbol)[2]

    def text(self, address: int) -> str:
        start = self._offset(address)
        return self.data[start : self.data.index(b"\0", start, start + 4096)].decode("latin-1")

    def exports(self) -> Iterator[tuple[str, int]]:
        """The name and address of each symbol that it defines."""
        tags = self.dynamic
        if HASH in tags:
            count = self._unpack("4xI", self._offset(tags[HASH]))[0]
        else:
            count = (tags[STRINGS] - tags[SYMBOLS]) // (24 if self.word_size == 8 else 16)
        for name, section, address in map(self._symbol, range(count)):
            if section:
                yield self.text(tags[STRINGS] + name), address
