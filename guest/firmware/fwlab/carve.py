"""Finds the layers of an image, one within another."""

import heapq
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import entropy
from .banners import Banners
from .formats import FORMATS, nand
from .formats.base import DAMAGE, Format, Found, NotThisFormat, Unsupported
from .limits import Budget, LimitError
from .rootfs import root_folders
from .tree import Tree
from .unblob_formats import Unblob

FILESYSTEMS = tuple(kind for kind in FORMATS if kind.is_filesystem)
DOCUMENTS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x7fELF", b"MZ")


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
    parts: list[tuple[str, bytes]] = field(default_factory=list)


@dataclass
class Filesystem:
    """A layer's files, or a root filesystem that lies in one of its folders."""

    layer: Layer
    folder: str
    tree: Tree
    is_like_a_root: bool


def _starts(data: bytes, number: int, magic: bytes) -> Iterator[tuple[int, int]]:
    shift = FORMATS[number].magic_offset
    at = data.find(magic, shift)
    while at >= 0:
        yield at - shift, number
        at = data.find(magic, at + 1)


class Carver:
    def __init__(self, budget: Budget, unblob: Unblob | None = None) -> None:
        self.budget = budget
        self.layers: list[Layer] = []
        self.filesystems: list[Filesystem] = []
        self.banners = Banners()
        self.has_unread_data = False  # Which looks compressed, and is in no format of ours.
        self._unblob = unblob

    def search(
        self, data: bytes, parent: int | None = None, part: str = "", depth: int = 0
    ) -> None:
        layers, filesystems = len(self.layers), len(self.filesystems)
        self._scan(data, parent, part, depth)
        for page, spare in nand.PAGES:
            if not data or len(data) % (32 * (page + spare)) or self._read_a_root(layers):
                continue
            as_it_is = self.layers, self.filesystems, self.has_unread_data
            self.layers, self.filesystems = self.layers[:layers], self.filesystems[:filesystems]
            dump = nand.format_for(page, spare)
            self._add(dump, 0, dump.read(memoryview(data), self.budget), parent, part, depth)
            if not self._read_a_root(layers):
                self.layers, self.filesystems, self.has_unread_data = as_it_is

    def _read_a_root(self, first_layer: int) -> bool:
        return not any(layer.damage for layer in self.layers[first_layer:]) and any(
            one.is_like_a_root and one.layer.id >= first_layer for one in self.filesystems
        )

    def _scan(self, data: bytes, parent: int | None, part: str, depth: int) -> None:
        self.banners.note(data)
        theirs = self._unblob.find(data) if self._unblob else []
        kinds = [*FORMATS, *(kind for _, kind in theirs)]
        starts = [
            _starts(data, number, magic)
            for number, kind in enumerate(FORMATS)
            for magic in kind.magics
        ]
        starts.append((at, len(FORMATS) + n) for n, (at, _) in enumerate(theirs))
        done = 0
        for at, number in heapq.merge(*starts):
            if at < done:
                continue
            kind = kinds[number]
            try:
                found = kind.read(memoryview(data)[at:], self.budget)
            except NotThisFormat:
                continue
            except Unsupported as error:
                if any(at == start for start, _ in theirs):
                    continue
                found = Found(len(data) - at, damage=str(error))
            except DAMAGE as error:
                found = Found(
                    0, damage=str(error) if type(error) is ValueError else "it is corrupt"
                )
            self._note_gap(data, done, at, parent)
            done = at + max(found.size, 1)
            self._add(kind, at, found, parent, part, depth)
            if not found.size and (kind.is_filesystem or kind.name in ("tar", "cpio", "zip")):
                return  # Its blocks or members would pass for layers, and for a whole tree.
        self._note_gap(data, done, len(data), parent)

    def _note_gap(self, data: bytes, start: int, end: int, parent: int | None) -> None:
        is_content = parent is not None and self.layers[parent].format.is_filesystem
        if not (self.has_unread_data or is_content or data.startswith(DOCUMENTS)):
            self.has_unread_data = entropy.has_random_stretch(memoryview(data)[start:end])

    def _add(
        self, kind: Format, at: int, found: Found, parent: int | None, part: str, depth: int
    ) -> None:
        if depth >= self.budget.max_depth:
            raise LimitError(f"the image nests deeper than the limit of {depth} layers")
        if len(self.layers) >= self.budget.max_layers:
            raise LimitError(f"the image has more than the limit of {len(self.layers)} layers")
        size, number = max(found.size, 0), len(self.layers)
        layer = Layer(number, parent, part, kind, at, size, found.detail, found.damage, found.parts)
        self.layers.append(layer)
        for name, content in found.parts:
            self.search(content, layer.id, name, depth + 1)
        for one in _filesystems_in(layer, found.tree) if found.tree else []:
            self.filesystems.append(one)
            for path, entry in one.tree.files():
                # A root's files are its content, not its packaging, unless one is a filesystem.
                if not one.is_like_a_root or _is_filesystem(entry.data):
                    self.search(entry.data, layer.id, one.folder + path, depth + 1)


def _filesystems_in(layer: Layer, tree: Tree) -> list[Filesystem]:
    folders = root_folders(tree)
    found = [Filesystem(layer, name, tree.split_off(name), True) for name in folders]
    found.append(Filesystem(layer, "", tree, False))
    found[0].tree.escapes, tree.escapes = tree.escapes, found[0].tree.escapes
    for one in found:
        one.tree.confine_links()
    # Without a file, a tree is no more than a kernel's placeholder initramfs or an empty overlay.
    return [one for one in found if one.tree.count(stat.S_IFREG) or one.tree.escapes]


def _is_filesystem(data: bytes) -> bool:
    return any(data.startswith(kind.magics, kind.magic_offset) for kind in FILESYSTEMS)
