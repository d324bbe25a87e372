"""The one owner of what the extractors produce.

A tree lives in memory, so no name from an image ever reaches a system call.
"""

import hashlib
import stat
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from .limits import Budget, LimitError

MAX_PATH = 4096
MAX_LINK_HOPS = 40
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Entry:
    mode: int  # With the file's type.
    uid: int = 0
    gid: int = 0
    mtime: int = 0
    data: bytes = b""
    target: str = ""
    device: tuple[int, int] = (0, 0)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def decode_name(raw: bytes | memoryview) -> str:
    """A name up to its first NUL, keeping bytes that are not UTF-8."""
    return bytes(raw).split(b"\0", 1)[0].decode(errors="surrogateescape")


def split_device(number: int) -> tuple[int, int]:
    """Major and minor from Linux's 16-bit or 32-bit encoding."""
    return (number >> 8) & 0xFFF, (number & 0xFF) | ((number >> 12) & 0xFFF00)


@dataclass(frozen=True)
class Escape:
    """An attempt to leave the root, and where it ended up."""

    path: str
    original: str
    is_link: bool


class Tree:
    """Entries by absolute path. Every entry's parent is a real folder, never a link."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.entries: dict[str, Entry] = {}
        self.escapes: list[Escape] = []

    def add(self, name: str, entry: Entry) -> None:
        """Adds an entry whose data the budget has already paid for."""
        self._budget.spend_file()
        if max(len(name), len(entry.target)) > MAX_PATH:
            raise LimitError(f"a path is longer than the limit of {MAX_PATH} bytes")
        if not stat.S_IFMT(entry.mode):
            entry.mode |= stat.S_IFREG
        path, climbed = self._resolve(name, follow_last=False)
        if climbed:
            self.escapes.append(Escape(path or "/", name, is_link=False))
        if not path:
            return
        self._make_parents(path)
        old = self.entries.get(path)
        if old and stat.S_ISDIR(old.mode) and not stat.S_ISDIR(entry.mode):
            for below in [other for other in self.entries if other.startswith(path + "/")]:
                del self.entries[below]
        self.entries[path] = entry

    def add_hard_link(self, name: str, target: str) -> None:
        path, climbed = self._resolve(target, follow_last=False)
        entry = self.entries.get(path)
        if climbed:
            self.escapes.append(Escape("/" + name.lstrip("/"), target, is_link=True))
        if entry is None and not climbed:
            raise ValueError(f"the hard link {name} has no target")
        if entry is not None:
            self._budget.spend_bytes(len(entry.data))
            self.add(name, replace(entry))

    def add_all(
        self,
        root: Key,
        children: Callable[[Key], Iterable[tuple[str, Key]]],
        entry_of: Callable[[Key], Entry],
    ) -> None:
        """Adds everything below the folder `root` of a filesystem."""
        pending = [("", root)]
        seen = {root}
        while pending:
            folder, key = pending.pop()
            for name, child in children(key):
                entry = entry_of(child)
                self.add(f"{folder}/{name}", entry)
                if stat.S_ISDIR(entry.mode):
                    if child in seen:
                        raise ValueError("its folders form a loop")
                    seen.add(child)
                    pending.append((f"{folder}/{name}", child))

    def confine_links(self) -> None:
        """Points each link that climbs out of the root to where the device would have ended up."""
        for path, entry in self.entries.items():
            if not stat.S_ISLNK(entry.mode):
                continue
            folder = path.rpartition("/")[0]
            start = "" if entry.target.startswith("/") else folder
            inside, climbed = self._resolve(f"{start}/{entry.target}", follow_last=False)
            if climbed:
                self.escapes.append(Escape(path, entry.target, is_link=True))
                entry.target = "../" * folder.count("/") + inside[1:] or "."

    def split_off(self, folder: str) -> "Tree":
        """Moves what is below `folder` to a tree of its own."""
        below = Tree(self._budget)
        for path in [path for path in self.entries if path.startswith(folder + "/")]:
            below.entries[path[len(folder) :]] = self.entries.pop(path)
        return below

    def real_path(self, path: str) -> str:
        return self._resolve(path, follow_last=True)[0]

    def find(self, path: str) -> Entry | None:
        """Follows links as the device would: absolute ones start at the image's root."""
        return self.entries.get(self.real_path(path))

    def text(self, path: str) -> str:
        entry = self.find(path)
        return entry.data.decode(errors="replace") if entry else ""

    def files(self) -> Iterator[tuple[str, Entry]]:
        return ((path, e) for path, e in sorted(self.entries.items()) if stat.S_ISREG(e.mode))

    def binaries(self) -> Iterator[tuple[str, Entry]]:
        return ((path, e) for path, e in self.files() if e.data.startswith(b"\x7fELF"))

    def count(self, *types: int) -> int:
        return sum(stat.S_IFMT(entry.mode) in types for entry in self.entries.values())

    def _resolve(self, name: str, follow_last: bool) -> tuple[str, bool]:
        """The path ("" is the root), and whether ".." was applied to the root on the way."""
        pending = [part for part in reversed(name.split("/")) if part not in ("", ".")]
        path, climbed, hops = "", False, 0
        while pending:
            part = pending.pop()
            if part == "..":
                climbed |= not path
                path = path.rpartition("/")[0]
                continue
            entry = self.entries.get(f"{path}/{part}")
            if entry and entry.target and (pending or follow_last) and hops < MAX_LINK_HOPS:
                hops += 1
                path = "" if entry.target.startswith("/") else path
                pending += [p for p in reversed(entry.target.split("/")) if p not in ("", ".")]
            else:
                path = f"{path}/{part}"
        return path, climbed

    def _make_parents(self, path: str) -> None:
        while path := path.rpartition("/")[0]:
            entry = self.entries.get(path)
            if entry and stat.S_ISDIR(entry.mode):
                return
            self._budget.spend_file()
            self.entries[path] = Entry(stat.S_IFDIR | 0o755)
