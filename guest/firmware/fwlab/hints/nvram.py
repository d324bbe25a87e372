"""The settings that a device has when it leaves the factory."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ..elf import MAGIC, MALFORMED, Elf
from ..tree import Tree

FILE = re.compile(r"nvram[^/]*$|/defaults?\.(cfg|conf|dat)$|_default_vlan$", re.IGNORECASE)
KEY = re.compile(r"[A-Za-z][\w.:-]{0,63}")
SETTING = re.compile(rf"({KEY.pattern})=([ -~]{{0,1000}})")
CALL = re.compile(rb"nvram_(get|safe_get|bufget|match)\0")
TABLE = re.compile(r"s?router_(state_)?defaults|Nvrams")
UCI_SECRET = re.compile(
    r"^\s*option\s+(ssid|key|password|serial)\s+['\"]?([^'\"\n]+)", re.MULTILINE
)
MAX_ROWS = 20000


@dataclass
class Nvram:
    is_used: bool = False
    library: str = ""  # The one that the programs take nvram_get from.
    sources: dict[str, dict[str, str]] = field(default_factory=dict)  # Defaults, by file.

    def defaults(self) -> dict[str, str]:
        return {key: value for one in self.sources.values() for key, value in one.items()}


def _rows(elf: Elf, table: int, words: int) -> Iterator[tuple[str, str]]:
    size = words * elf.word_size
    with suppress(*MALFORMED):
        for row in range(table, table + MAX_ROWS * size, size):
            key, value = elf.pointer(row), elf.pointer(row + elf.word_size)
            if not key or not re.fullmatch(r"[!-<>-~]{1,64}", elf.text(key)):
                return
            yield elf.text(key), elf.text(value) if value else ""


def _table(elf: Elf, address: int) -> dict[str, str]:
    """Each row starts with two pointers, and vendors have added members after them."""
    readings = [dict(_rows(elf, address, words)) for words in range(2, 9)]
    return max(readings, key=len)


def _file(data: bytes) -> dict[str, str]:
    """Only if it consists mostly of NAME=VALUE."""
    lines = re.findall(r"[^\0\r\n]+", data.decode("utf-8-sig", errors="replace"))
    matches = [match for line in lines if (match := SETTING.fullmatch(line))]
    return {match[1]: match[2] for match in matches} if 2 * len(matches) > len(lines) else {}


def read(tree: Tree) -> Nvram:
    nvram = Nvram()
    for path, entry in tree.binaries():
        nvram.is_used = nvram.is_used or bool(CALL.search(entry.data))
        if ".so" not in path or b"nvram" not in entry.data:
            continue
        with suppress(*MALFORMED):
            elf = Elf(entry.data)
            for name, address in elf.exports():
                if name == "nvram_get":
                    nvram.library = nvram.library or path
                elif TABLE.fullmatch(name):
                    nvram.sources.setdefault(path, {}).update(_table(elf, address))
    for path, entry in tree.files():
        if FILE.search(path) and not entry.data.startswith((MAGIC, b"#!")):
            nvram.sources[path] = _file(entry.data)
    return nvram


def configured_secrets(tree: Tree) -> list[str]:
    """WHAT=VALUE for the network names and passwords in OpenWrt's configuration."""
    paths = (path for path, _ in tree.files() if path.startswith("/etc/config/"))
    found = (match for path in paths for match in UCI_SECRET.finditer(tree.text(path)))
    return [f"{'secret key' if m[1] == 'key' else m[1]}={m[2]}" for m in found]
