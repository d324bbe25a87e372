"""Which defences against memory errors each program was built with."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from .. import elf
from ..tree import Tree

BIND_NOW, FLAGS, MORE_FLAGS, SONAME = 24, 30, 0x6FFFFFFB, 14
FLAG_NOW, MORE_NOW, MORE_PIE = 8, 1, 1 << 27
EXECUTE = 1


@dataclass(frozen=True)
class Program:
    path: str
    nx: bool
    pie: bool
    relro: str  # "none", "partial" or "full".
    canary: bool | None  # A static program does not say.


def _read(path: str, file: elf.Elf) -> Iterator[Program]:
    tags, is_dynamic = file.dynamic, file.segment(elf.INTERPRETER) is not None
    is_pie = tags.get(MORE_FLAGS, 0) & MORE_PIE or (is_dynamic and SONAME not in tags)
    if file.kind != elf.EXECUTABLE and not (file.kind == elf.SHARED and is_pie):
        return
    stack = file.segment(elf.STACK)
    now = BIND_NOW in tags or tags.get(FLAGS, 0) & FLAG_NOW or tags.get(MORE_FLAGS, 0) & MORE_NOW
    relro = "none" if not file.segment(elf.RELRO) else "full" if now else "partial"
    canary = b"__stack_chk_fail\0" in file.data if is_dynamic else None
    nx = stack is not None and not stack.flags & EXECUTE
    yield Program(path, nx, file.kind == elf.SHARED, relro, canary)


def programs(tree: Tree) -> Iterator[Program]:
    for path, entry in tree.binaries():
        with suppress(*elf.MALFORMED):
            yield from _read(path, elf.Elf(entry.data))
