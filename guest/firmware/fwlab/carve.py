"""Finds the layers of an image, one within another."""

import heapq
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass

from .formats import FORMATS
from .formats.base import DAMAGE, Format, Found, NotThisFormat
from .limits import Budget, LimitError
from .rootfs import find_root
from .tree import Tree

KERNEL_BANNER = re.compile(rb"Linux version (\d+\.\d+[\w.+-]{0,60}) \(")
KERNEL_INIT = re.compile(rb"init=(/[\w./-]{1,100})")
FILESYSTEMS = tuple(kind for kind in FORMATS if kind.is_filesystem)


@dataclass
class Layer:
    id: int
    parent: int | None
    part: str  # The parent's file or volume in which it lies.
    format: Format
    offset: int
    size: int
    detail: str
    damage: str
    tree: Tree | None
    is_root: bool = False  # Whether it looks like a root filesystem.


def _starts(data: bytes, number: int, magic: bytes) -> Iterator[tuple[int, int]]:
    shift = FORMATS[number].magic_offset
    at = data.find(magic, shift)
    while at >= 0:
        yield at - shift, number
        at = data.find(magic, at + 1)


class Carver:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.layers: list[Layer] = []
        self.kernel_version = ""
        self.kernel_inits: list[str] = []

    def search(
        self, data: bytes, parent: int | None = None, part: str = "", depth: int = 0
    ) -> None:
        self._note_kernel(data)
        starts = (
            _starts(data, number, magic)
            for number, kind in enumerate(FORMATS)
            for magic in kind.magics
        )
        done = 0
        for at, number in heapq.merge(*starts):
            if at < done:
                continue
            kind = FORMATS[number]
            try:
                found = kind.read(memoryview(data)[at:], self.budget)
            except NotThisFormat:
                continue
            except DAMAGE as error:
                found = Found(
                    0, damage=str(error) if type(error) is ValueError else "it is corrupt"
                )
            if depth >= self.budget.max_depth:
                raise LimitError(f"the image nests deeper than the limit of {depth} layers")
            if len(self.layers) >= self.budget.max_layers:
                raise LimitError(f"the image has more than the limit of {len(self.layers)} layers")
            done = at + max(found.size, 1)
            layer = Layer(
                len(self.layers),
                parent,
                part,
                kind,
                at,
                max(found.size, 0),
                found.detail,
                found.damage,
                found.tree,
            )
            self.layers.append(layer)
            self._descend(layer, found, depth + 1)
            if not found.size and (kind.is_filesystem or kind.name in ("tar", "cpio", "zip")):
                return  # Its blocks or members would pass for layers, and for a whole tree.

    def _descend(self, layer: Layer, found: Found, depth: int) -> None:
        for name, content in found.parts:
            self.search(content, layer.id, name, depth)
        if found.tree is None:
            return
        layer.is_root = find_root(found.tree)
        found.tree.confine_links()
        for path, entry in found.tree.entries.items():
            # A root's files are its content, not its packaging, unless one is a whole filesystem.
            if stat.S_ISREG(entry.mode) and (not layer.is_root or _is_filesystem(entry.data)):
                self.search(entry.data, layer.id, path, depth)

    def _note_kernel(self, data: bytes) -> None:
        if not self.kernel_version and (banner := KERNEL_BANNER.search(data)):
            self.kernel_version = banner[1].decode()
            self.kernel_inits = [init.decode() for init in KERNEL_INIT.findall(data)[:4]]


def _is_filesystem(data: bytes) -> bool:
    return any(data.startswith(kind.magics, kind.magic_offset) for kind in FILESYSTEMS)
