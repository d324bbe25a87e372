"""C bit fields, as compilers lay them out for each byte order."""

from functools import cache
from typing import Literal

from .compression import exactly

Order = Literal["little", "big"]


def prefix(order: Order) -> str:
    """For the struct module."""
    return "<" if order == "little" else ">"


@cache
def _fields(layout: str) -> list[tuple[str, int]]:
    return [(name, int(bits)) for name, bits in (field.split(":") for field in layout.split())]


@cache
def size_of(layout: str) -> int:
    return sum(bits for _, bits in _fields(layout)) // 8


def unpack(layout: str, data: bytes | memoryview, order: Order) -> dict[str, int]:
    """`layout` reads like "type:4 mode:12"."""
    size = size_of(layout)
    number = int.from_bytes(exactly(size, data), order)
    values = {}
    for name, bits in _fields(layout) if order == "little" else reversed(_fields(layout)):
        values[name] = number & ((1 << bits) - 1)
        number >>= bits
    return values
