"""A folder for one job's files, as the CLI's `--out` keeps it.

A list in it names what we put there, so that the next job replaces all of that, and nothing else.
"""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from ._files import open_private
from .errors import BadInputError, LabError

_LIST = ".blastcell-files"
REPORT = "report.json"


def _stays_inside(folder: Path, name: str) -> bool:
    if {"", ".", ".."} & set(name.split("/")):
        return False
    return not any((folder / above).is_symlink() for above in Path(name).parents[:-1])


def _listed(folder: Path) -> list[str]:
    file = folder / _LIST
    if not file.is_file() or file.is_symlink() or file.stat().st_uid != os.geteuid():
        return []
    names = [unquote(line, errors="surrogateescape") for line in file.read_text().splitlines()]
    return [name for name in names if _stays_inside(folder, name)]


def _make_private(folder: Path) -> None:
    for each in (*reversed(folder.parents), folder):
        if not each.exists():
            each.mkdir(mode=0o700, exist_ok=True)


def prepare(folder: Path, names: list[str]) -> None:
    """Deletes the earlier job's files, and makes the list and the folders for these."""
    earlier = set(_listed(folder))
    for name in names:
        if not _stays_inside(folder, name):
            raise LabError(f"the server named a file outside the folder: {name!r}")
        if os.path.lexists(folder / name) and name not in earlier:
            raise BadInputError(
                f"{folder / name} is in the way, and is not ours to replace; "
                "move it, or name another folder"
            )
    # The report first, so that it never vouches for half of its evidence.
    for name in sorted(earlier, key=lambda name: name != REPORT):
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for above in Path(name).parents[:-1]:
                (folder / above).rmdir()
    _make_private(folder)
    (folder / _LIST).unlink(missing_ok=True)
    with open(folder / _LIST, "x", opener=open_private) as file:
        file.writelines(quote(name, errors="surrogateescape") + "\n" for name in names)
    for name in names:
        _make_private((folder / name).parent)
