"""Sends a job's input files."""

import os
from collections.abc import Mapping
from pathlib import Path

from . import types
from ._files import LocalPath
from .client import Client
from .errors import BadInputError

Inputs = Mapping[str, LocalPath | bytes]


def _send(client: Client, base: str, name: str, path: Path, root: Path) -> None:
    if path.is_file():
        query = {"name": name, "executable": bool(path.stat().st_mode & 0o100)}
        with path.open("rb") as file:
            client.request("PUT", f"{base}/files", file, query=query)
        return
    if not path.is_dir():
        raise BadInputError(f"{path}: no such regular file or folder")
    if name:
        client.request("POST", f"{base}/folders", query={"name": name})
    for entry in path.iterdir():
        target = Path(os.path.realpath(entry))
        if not target.is_relative_to(root) or path.resolve().is_relative_to(target):
            raise BadInputError(f"{entry}: a link that leaves its folder, or holds it")
        _send(client, base, str(Path(name, entry.name)), entry, root)


def upload(client: Client, inputs: Inputs) -> str:
    """Returns the upload's id. Within a folder, links are followed only if they stay inside."""
    created: types.Upload = client.request("POST", "/v1/uploads")
    base = f"/v1/uploads/{created['id']}"
    try:
        for name, source in inputs.items():
            if isinstance(source, bytes):
                client.request("PUT", f"{base}/files", source, query={"name": name})
            else:
                _send(client, base, name, Path(source), Path(source).resolve())
    except (BadInputError, OSError):
        client.request("DELETE", base)
        raise
    return created["id"]
