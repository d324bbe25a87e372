"""From an image's bytes to the result that the host reads (src/jobs/firmware/unpack_result.h)."""

import stat
from pathlib import Path

from . import entropy, export, roles, rootfs
from .carve import Carver, Filesystem, Layer
from .examine import examine
from .findings import components
from .hints import board, flash, nvram
from .limits import Budget, LimitError
from .tree import Entry
from .unblob_formats import Unblob

MAX_EXPORTS = 64

Result = dict[str, object]


def _describe(layer: Layer) -> Result:
    names = ("id", "parent", "part", "offset", "size", "detail", "damage")
    return {name: getattr(layer, name) for name in names} | {"format": layer.format.name}


def _contents(one: Filesystem) -> Result:
    return {
        "layer": one.layer.id,
        "filesystem": one.layer.format.name,
        "regular_files": one.tree.count(stat.S_IFREG),
        "symlinks": one.tree.count(stat.S_IFLNK),
        "bytes": sum(len(entry.data) for _, entry in one.tree.files()),
    }


def _export(carver: Carver, all_roles: list[str], out: Path, problems: list[str]) -> list[Result]:
    if len(all_roles) > MAX_EXPORTS:
        problems.append(f"of {len(all_roles)} filesystems, only {MAX_EXPORTS} are exported")
    ranked = sorted(range(len(all_roles)), key=lambda n: not all_roles[n].endswith("root"))
    rows = []
    for number in sorted(sorted(ranked, key=lambda n: all_roles[n] != "root")[:MAX_EXPORTS]):
        one, role = carver.filesystems[number], all_roles[number]
        names = (f"filesystem-{number}.tar", f"filesystem-{number}.jsonl")
        archive, listing = ("rootfs.tar", "listing.jsonl") if role == "root" else names
        offsets = export.write_archive(one.tree.entries, out / archive)
        export.write_listing(one.tree, offsets, out / listing)
        rows.append(_contents(one) | {"id": number, "role": role, "folder": one.folder})
    return rows


def _with_root(
    image: bytes, carver: Carver, root: Filesystem, out: Path, problems: list[str]
) -> Result:
    tree, secrets = root.tree, list[str]()
    all_roles = [roles.role_of(one, root, carver) for one in carver.filesystems]
    mountable = [
        one
        for one, role in zip(carver.filesystems, all_roles, strict=True)
        if role in ("data", "writable") and one.layer.format.is_filesystem
    ][:MAX_EXPORTS]
    partitions = flash.partitions(tree, carver.banners.partitions, len(image))
    board.write(image, partitions, mountable, out / "board.tar")
    settings = nvram.read(tree)
    arch, endian = rootfs.processor(tree)
    counts = {
        "folders": tree.count(stat.S_IFDIR),
        "devices": tree.count(stat.S_IFCHR, stat.S_IFBLK),
    }
    return examine(carver, root, all_roles, settings, secrets, problems) | {
        "rootfs": _contents(root) | counts | {"arch": arch, "endian": endian},
        "filesystems": _export(carver, all_roles, out, problems),
        "hints": board.describe(carver, root, settings, partitions, mountable, secrets, problems),
    }


def _export_parts(carver: Carver, out: Path) -> bool:
    parts = {
        f"/{layer.id}-{layer.format.name}-{number}.bin": Entry(stat.S_IFREG | 0o644, data=content)
        for layer in carver.layers
        for number, (_, content) in enumerate(layer.parts)
    }
    if parts:
        export.write_archive(parts, out / "parts.tar")
    return bool(parts)


def _why_no_root(carver: Carver, curve: list[float]) -> str:
    if carver.banners.system:
        return f"it is an image of {carver.banners.system}, and has no Linux root filesystem"
    if carver.filesystems:
        return "no layer looks like a root filesystem, so the largest tree was taken"
    if carver.layers:
        formats = ", ".join(dict.fromkeys(layer.format.name for layer in carver.layers))
        return f"no filesystem could be read from the image, which holds: {formats}"
    if entropy.looks_random(curve):
        return "the image looks encrypted: it has no known format, and its bytes look random"
    return "the image has no known format"


def unpack(
    image: bytes, budget: Budget, out: Path, chosen: int | None = None, with_unblob: bool = False
) -> Result:
    """Writes the archives and listings that the result names to `out`."""
    curve = entropy.curve(image)
    carver = Carver(budget, Unblob(out) if with_unblob else None)
    try:
        carver.search(image)
    except LimitError as error:
        return {"entropy": curve, "problems": [str(error)]}
    problems = [
        f"{layer.format.name} at byte {layer.offset}{' of ' * bool(layer.part)}{layer.part}: "
        + layer.damage
        for layer in carver.layers
        if layer.damage
    ]
    filesystems = carver.filesystems
    has_root = any(one.is_like_a_root for one in filesystems)
    result: Result = {"entropy": curve, "problems": problems}
    result["layers"] = [_describe(layer) for layer in carver.layers]
    result["wants_unblob"] = not has_root or carver.has_unread_data
    if chosen is not None and chosen >= len(filesystems):
        problems.append(f"there is no filesystem {chosen}; the image has {len(filesystems)}")
        return result
    if not has_root:
        result["has_parts"] = _export_parts(carver, out)
    # A loader or a coprocessor's code beside Linux may name another system too.
    is_linux = has_root or any(name == "linux" for name, _ in carver.banners.versions)
    carver.banners.system = "" if is_linux else carver.banners.system
    if carver.banners.system:
        result["system"] = carver.banners.system
    if not has_root:
        problems.append(_why_no_root(carver, curve))
    if not filesystems:
        return result | {"components": components.describe([], carver.banners)}
    root = roles.likeliest_root(filesystems) if chosen is None else filesystems[chosen]
    return result | _with_root(image, carver, root, out, problems)
