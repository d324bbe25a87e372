"""What every format's handler provides."""

import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

from ..limits import Budget
from ..tree import Tree

# What reading corrupt bytes can raise. Any other exception is a fault of ours.
DAMAGE = (
    ValueError,
    LookupError,
    EOFError,
    OverflowError,
    struct.error,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


class NotThisFormat(Exception):
    """The magic number was a coincidence."""


class Unsupported(ValueError):
    """It may well be sound, but this handler cannot read it."""


@dataclass
class Found:
    size: int  # How many bytes it took; the search goes on after them.
    detail: str = ""
    parts: list[tuple[str, bytes]] = field(default_factory=list)  # To be searched in turn.
    tree: Tree | None = None
    damage: str = ""  # What could not be read, if the rest could.


@dataclass(frozen=True)
class Format:
    name: str
    magics: tuple[bytes, ...]
    # Gets the bytes from the format's start to the end of the enclosing layer.
    read: Callable[[memoryview, Budget], Found]
    magic_offset: int = 0
    is_filesystem: bool = False


def expect(condition: object) -> None:
    if not condition:
        raise NotThisFormat


def checksum_damage(matches: bool) -> str:
    return "" if matches else "its checksum does not match: it is cut short or was altered"
