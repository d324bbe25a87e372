"""Accounts whose password is empty, well known, or the same on every device."""

import ctypes
import re
from collections.abc import Iterator
from functools import cache

from ..elf import MAGIC
from ..tree import Tree
from . import Finding

DEFAULTS = (
    "admin password root 1234 12345 123456 12345678 default guest user support toor pass ubnt "
    "admin123 changeme system 0000 1111 888888 666666 54321 123 service supervisor tech "
    # Those that vendors have used, and that are public.
    "sohoadmin 5up xmhdipc xc3511 tlJwpbo6 vizxv juantech jvbzd anko zlxx. 7ujMko0admin hi3518 "
    "klv123 klv1234 ikwb dreambox realtek Zte521 GM8182 Fireitup oelinux123 ivdev cat1029 "
    "hunt5759 smcadmin meinsm zyad1234 antslq 1001chin"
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


def _files_that_name(tree: Tree, path: str) -> list[str]:
    name = path.rpartition("/")[2].encode(errors="surrogateescape")
    return [other for other, entry in tree.files() if other != path and name in entry.data]


def _is_used(tree: Tree, path: str) -> bool:
    """A file such as passwd.bak counts only if a program, or a script in use, names it."""
    name = path.rpartition("/")[2]
    if name in ("passwd", "shadow"):
        return True
    is_linked = path in (tree.real_path("/etc/passwd"), tree.real_path("/etc/shadow"))
    users = [] if name.endswith("-") else _files_that_name(tree, path)
    return is_linked or any(
        tree.entries[user].data.startswith(MAGIC) or _files_that_name(tree, user) for user in users
    )


def _not_shadowed(tree: Tree, path: str) -> set[str]:
    """The accounts whose row in a shadow file is never read."""
    folder, _, name = path.rpartition("/")
    rows = _rows(tree, f"{folder}/passwd") if name.startswith("shadow") else []
    return {user for user, hashed, *_ in rows if hashed not in ("x", "*")}


def examine(tree: Tree, secrets: list[str]) -> Iterator[Finding]:
    """Adds to `secrets`, as WHAT=VALUE, the hashes, which the device should never send anywhere."""
    for path, entry in tree.files():
        if not FILE_NAME.search(path) or b"\0" in entry.data or not _is_used(tree, path):
            continue
        unread = _not_shadowed(tree, path)
        for name, hashed, *_ in _rows(tree, path):
            if name in unread:
                continue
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
