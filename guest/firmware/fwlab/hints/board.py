"""The hints as the host reads them, and the archive of what the board holds beside the root."""

import stat
from pathlib import Path

from .. import export
from ..carve import Carver, Filesystem
from ..tree import Entry
from . import flash, nvram, programs

MAX_ITEMS = 16000
MAX_FILLED_PARTITION = 8 << 20  # A larger one holds a filesystem, which is mounted instead.


def _bounded(items: list[str], what: str, problems: list[str]) -> list[str]:
    if len(items) > MAX_ITEMS:
        problems.append(f"only the first {MAX_ITEMS} of its {len(items)} {what} are used")
    return items[:MAX_ITEMS]


def _partition_of(one: Filesystem, partitions: list[flash.Partition]) -> int | None:
    starts = [partition.offset for partition in partitions]
    is_there = one.layer.parent is None and one.layer.offset in starts
    return starts.index(one.layer.offset) if is_there else None


def write(
    image: bytes, partitions: list[flash.Partition], mountable: list[Filesystem], file: Path
) -> None:
    """`flash/N` is the content of a partition, and `filesystems/N` that of a filesystem."""
    folder = Entry(stat.S_IFDIR | 0o755)
    entries = {"/flash": folder, "/filesystems": folder}
    for number, one in enumerate(partitions):
        if one.offset is not None and one.size <= MAX_FILLED_PARTITION:
            content = image[one.offset : one.offset + one.size]
            entries[f"/flash/{number}"] = Entry(stat.S_IFREG | 0o666, data=content)
    for number, filesystem in enumerate(mountable):
        entries[f"/filesystems/{number}"] = folder
        entries |= {f"/filesystems/{number}{p}": e for p, e in filesystem.tree.entries.items()}
    export.write_archive(entries, file)


def describe(
    carver: Carver,
    root: Filesystem,
    settings: nvram.Nvram,
    partitions: list[flash.Partition],
    mountable: list[Filesystem],
    secrets: list[str],
    problems: list[str],
) -> dict[str, object]:
    tree = root.tree
    defaults = [f"{key}={value}" for key, value in settings.defaults().items()]
    return {
        "inits": programs.inits(tree, carver.banners.inits),
        "command_line": carver.banners.command_line,
        "web_server": programs.web_server(tree),
        "executables": _bounded(programs.lost_executables(tree), "execute bits", problems),
        "uses_nvram": settings.is_used,
        "nvram_library": settings.library,
        "nvram": _bounded(defaults, "NVRAM defaults", problems),
        "secrets": _bounded(secrets + nvram.configured_secrets(tree), "secrets", problems),
        "partitions": [{"name": one.name, "size": one.size} for one in partitions],
        "mountable": [
            {"format": one.layer.format.name, "partition": _partition_of(one, partitions)}
            for one in mountable
        ],
    }
