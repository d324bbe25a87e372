"""Accounts whose password is empty, well known, or the same on every device."""

import ctypes
import re
from collections.abc import Iterator
from functools import cache

from ..tree import Tree
from . import Finding

DEFAULTS = (
    "admin password root 1234 12345 123456 12345678 default guest user support toor pass ubnt "
    "admin123 changeme system 0000 1111 888888"
)
FILE_NAME = re.compile(r"/(passwd|shadow)([._-]\w*)?$")
HASH = re.compile(r"\$\w+\$[!-~]{8,200}|[./0-9A-Za-z]{13}")
MAX_GUESSED = 32  # Hashes are slow on purpose.


@cache
def _guess(name: str, hashed: str) -> str | None:
    crypt = ctypes.CDLL("libcrypt.so.1").crypt
    crypt.restype = ctypes.c_char_p
    for word in ("", name, *DEFAULTS.split()):
        if crypt(word.encode(), hashed.encode()) == hashed.encode():
            return word
    return None


def _rows(tree: Tree, path: str) -> list[list[str]]:
    rows = (line.split(":") for line in tree.text(path).splitlines())
    return [row for row in rows if len(row) >= 3 and re.fullmatch(r"[\w.$-]{1,64}", row[0])]


def examine(tree: Tree, secrets: list[str]) -> Iterator[Finding]:
    """Adds to `secrets`, as WHAT=VALUE, the hashes, which the device should never send anywhere."""
    for path, entry in tree.files():
        if not FILE_NAME.search(path) or b"\0" in entry.data:
            continue
        for name, hashed, *_ in _rows(tree, path):
            password: str | None = ""
            tried = True
            if hashed:
                if not HASH.fullmatch(hashed):
                    continue  # Locked, or kept in the shadow file.
                secrets.append(f"password hash of {name}={hashed}")
                tried = len(secrets) <= MAX_GUESSED
                password = _guess(name, hashed) if tried else None
            if password == "":
                yield Finding("empty_password", "high", f"{name} has no password", path)
            elif password:
                title = f"{name} has a default password"
                yield Finding("default_password", "high", title, path, f"It is {password!r}.")
            else:
                title = f"{name} has a password that is built into the image"
                detail = "" if tried else f"Past {MAX_GUESSED} hashes, no password is tried."
                yield Finding("built_in_password", "medium", title, path, detail)
