"""Local files."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

LocalPath = str | os.PathLike[str]


def open_private(path: str, flags: int) -> int:
    """For `open`. What we download holds live samples and keys, so it is the user's alone."""
    return os.open(path, flags, 0o600)


def save(blocks: Iterable[bytes], path: LocalPath) -> int:
    """Writes a file, which is replaced only once all of it is there. Returns its size."""
    draft = Path(path).with_name(f".blastcell-{secrets.token_hex(8)}.part")
    try:
        with open(draft, "xb", opener=open_private) as file:
            size = sum(file.write(block) for block in blocks)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return size
