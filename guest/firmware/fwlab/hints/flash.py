"""The partitions of the device's flash."""

import re
from dataclasses import dataclass

from ..tree import Tree

MAX_PARTITIONS = 32
BLANK_SIZE = 1 << 20
UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}
NUMBER = r"(0x[0-9a-f]+|\d+)([kmg]?)"
PARTITION = re.compile(rf"(?:{NUMBER}|-)(?:@{NUMBER})?\(([^)]{{1,32}})\)", re.IGNORECASE)
# What the usual SDKs call theirs. A program finds one by looking for its name in /proc/mtd.
USUAL = (
    "Bootloader boot u-boot cfe pmon Config config CFG CFM CFM_BACKUP CFG_BAK nvram Factory factory"
    " art ART Kernel kernel linux KernelFS RootFS rootfs Storage Firmware_Stub firmware u-boot-env"
    " u_env s_env devinfo devconf devdata syscfg Policy LOG ENV board_data POT ML"
)


@dataclass
class Partition:
    name: str
    size: int = BLANK_SIZE
    offset: int | None = None  # In the image, if that is a dump of the whole flash.


def _declared(table: str, image_size: int) -> list[Partition]:
    found, end = [], 0
    for size, unit, start, start_unit, name in PARTITION.findall(table)[:MAX_PARTITIONS]:
        at = _number(start, start_unit) if start else end
        length = _number(size, unit) if size else max(image_size - at, BLANK_SIZE)
        found.append(Partition(name, min(length, 1 << 30), at))
        end = at + length
    if max((one.size + (one.offset or 0) for one in found), default=0) != image_size:
        return [Partition(one.name, one.size) for one in found]
    return found


def _number(digits: str, unit: str) -> int:
    return int(digits[:20], 16 if "x" in digits.lower() else 10) * UNITS[unit.lower()]


def _sought(tree: Tree) -> list[Partition]:
    files = [entry.data for _, entry in tree.binaries()]
    if not any(b"/proc/mtd" in data for data in files):
        return []
    users = [data for data in files if b"mtd" in data or b"flash_" in data]
    names = (
        name
        for name in USUAL.split()
        if any(mark % name.encode() in data for mark in (b"\0%s\0", b'"%s"') for data in users)
    )
    return [Partition(name) for name in names][:MAX_PARTITIONS]


def partitions(tree: Tree, table: str, image_size: int) -> list[Partition]:
    """As the kernel's or the loader's `mtdparts` has them, or else those that programs name."""
    return _declared(table, image_size) or _sought(tree)
