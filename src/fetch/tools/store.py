"""The cache of a triage's downloads: files by their hashes, and answers by their questions."""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from registry import Folder, UnreachableError, write_whole

Files = list[dict[str, str]]  # Each has a `name` and a `sha256`.


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.notes: list[str] = []
        root.parent.mkdir(parents=True, exist_ok=True)
        for folder in (root, root / "files", root / "answers", root / "downloads"):
            folder.mkdir(0o700, exist_ok=True)

    @contextlib.contextmanager
    def draft(self) -> Iterator[Folder]:
        with tempfile.TemporaryDirectory(dir=self.root) as path:
            yield Folder(Path(path), self.root / "downloads")

    def keep(self, folder: Folder) -> Files:
        files = []
        for path in sorted(path for path in folder.path.rglob("*") if path.is_file()):
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            os.replace(path, self.root / "files" / digest)
            files.append({"name": str(path.relative_to(folder.path)), "sha256": digest})
        return files

    def place_of(self, question: object) -> Path:
        return self.root / "answers" / hashlib.sha256(repr(question).encode()).hexdigest()

    def once(self, question: object, ask: Callable[[], Any]) -> Any:
        """For an answer that never changes."""
        if not (place := self.place_of(question)).exists():
            write_whole(place, json.dumps(ask()).encode())
        return json.loads(place.read_bytes())

    def latest(self, question: object, what: str, ask: Callable[[], Any]) -> Any:
        """For one that may. The last answer will do if no registry can be reached."""
        place = self.place_of(question)
        try:
            write_whole(place, json.dumps(ask()).encode())
        except UnreachableError:
            if not place.exists():
                raise
            self.notes.append(f"the registry cannot be reached, so {what} is from the cache")
        return json.loads(place.read_bytes())
