"""A guest's files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from urllib.parse import unquote

from . import types
from ._files import LocalPath, save
from .client import Client
from .errors import NotFoundError


@dataclass(frozen=True)
class FileEntry:
    name: str  # Bytes that are not UTF-8 are escaped as by os.fsdecode, and can be passed back.
    is_dir: bool
    size: int
    permissions: int
    mtime: int
    target: str | None  # Of a symbolic link.


def _entry(info: types.FileEntry) -> FileEntry:
    name = unquote(info["escaped_name"], errors="surrogateescape")
    return FileEntry(
        name, info["is_dir"], info["size"], info["permissions"], info["mtime"], info.get("target")
    )


class Filesystem:
    """Guest paths are absolute. All that is read rests on the guest's word."""

    def __init__(self, client: Client, sandbox_path: str) -> None:
        self._client = client
        self._path = f"{sandbox_path}/fs"

    def write(
        self, path: str, data: str | bytes | IO[bytes], *, mode: int = 0o644, owner: str = "root"
    ) -> str:
        """Writes a file, and the folders above it. Returns the SHA-256 of what arrived."""
        if isinstance(data, str):
            data = data.encode()
        query = {"path": path, "mode": f"{mode:o}", "owner": owner}
        written: types.WrittenFile = self._client.request("PUT", self._path, data, query=query)
        return written["sha256"]

    def read(self, path: str) -> bytes:
        return b"".join(self.stream(path))

    def stream(self, path: str) -> Iterator[bytes]:
        return self._client.download(self._path, query={"path": path})

    def upload(self, local: LocalPath, path: str, *, owner: str = "root") -> str:
        """Streams a local file in, with its permissions. Returns the SHA-256."""
        with open(local, "rb") as file:
            mode = os.fstat(file.fileno()).st_mode & 0o777
            return self.write(path, file, mode=mode, owner=owner)

    def download(self, path: str, local: LocalPath) -> int:
        """Streams a file out. Returns its size."""
        return save(self.stream(path), local)

    def stat(self, path: str) -> FileEntry:
        return _entry(self._client.request("GET", f"{self._path}/stat", query={"path": path}))

    def exists(self, path: str) -> bool:
        try:
            self.stat(path)
        except NotFoundError:
            self._client.request("GET", self._path.removesuffix("/fs"))  # Is the sandbox gone?
            return False
        return True

    def listdir(self, path: str) -> list[FileEntry]:
        listing: types.FolderListing = self._client.request(
            "GET", f"{self._path}/dir", query={"path": path}
        )
        return [_entry(info) for info in listing["entries"]]

    def remove(self, path: str) -> None:
        """Removes a file, or a folder with all that it holds."""
        self._client.request("DELETE", self._path, query={"path": path})
