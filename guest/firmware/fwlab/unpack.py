"""From an image's bytes to the result that the host reads (src/jobs/firmware/unpack_result.h)."""

import stat
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from . import boot_hints, entropy, export, rootfs
from .carve import Carver, Layer
from .findings import Finding, accounts, components, keys, startup
from .limits import Budget, LimitError
from .tree import Tree

MAX_SETTINGS = 16000

Result = dict[str, object]


def _describe(layer: Layer) -> Result:
    names = ("id", "parent", "part", "offset", "size", "detail", "damage")
    return {name: getattr(layer, name) for name in names} | {"format": layer.format.name}


def _findings(tree: Tree, secrets: list[str]) -> Iterator[Finding]:
    for escape in tree.escapes:
        if escape.is_link:
            kind, title = "link_escape", "A link climbs out of the root"
        else:
            kind, title = "path_traversal", "A name climbs out of the root"
        yield Finding(kind, "medium", title, escape.path, f"It was {escape.original}")
    yield from accounts.examine(tree, secrets)
    yield from keys.examine(tree)
    yield from startup.examine(tree)


def _bounded(settings: list[str], what: str, problems: list[str]) -> list[str]:
    if len(settings) > MAX_SETTINGS:
        problems.append(f"only the first {MAX_SETTINGS} of its {len(settings)} {what} are used")
    return settings[:MAX_SETTINGS]


def _examine(carver: Carver, root: Layer, tree: Tree, problems: list[str]) -> Result:
    arch, endian = rootfs.processor(tree)
    secrets: list[str] = []
    findings = [
        asdict(finding) | {"layer": layer.id}
        for layer in carver.layers
        if layer.tree
        for finding in _findings(layer.tree, secrets)
    ]
    nvram = [f"{key}={value}" for key, value in boot_hints.nvram_defaults(tree).items()]
    return {
        "rootfs": {
            "layer": root.id,
            "filesystem": root.format.name,
            "arch": arch,
            "endian": endian,
            "regular_files": tree.count(stat.S_IFREG),
            "symlinks": tree.count(stat.S_IFLNK),
            "folders": tree.count(stat.S_IFDIR),
            "devices": tree.count(stat.S_IFCHR, stat.S_IFBLK),
            "bytes": sum(len(entry.data) for _, entry in tree.files()),
        },
        "findings": findings,
        "startup": [asdict(service) for service in startup.services(tree)],
        "components": [asdict(c) for c in components.components(tree, carver.kernel_version)],
        "hints": {
            "inits": boot_hints.inits(tree, carver.kernel_inits),
            "web_server": boot_hints.web_server(tree),
            "uses_nvram": boot_hints.uses_nvram(tree),
            "nvram": _bounded(nvram, "NVRAM defaults", problems),
            "secrets": _bounded(secrets + boot_hints.configured_secrets(tree), "secrets", problems),
        },
    }


def _why_nothing(layers: list[Layer], curve: list[float]) -> str:
    if layers:
        formats = ", ".join(dict.fromkeys(layer.format.name for layer in layers))
        return f"no filesystem could be read from the image, which holds: {formats}"
    if entropy.looks_random(curve):
        return "the image looks encrypted: it has no known format, and its bytes look random"
    return "the image has no known format"


def unpack(image: bytes, budget: Budget, out: Path) -> Result:
    """Writes rootfs.tar and listing.jsonl to `out`, unless the result has no `rootfs`."""
    curve = entropy.curve(image)
    carver = Carver(budget)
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
    result: Result = {"entropy": curve, "problems": problems}
    result["layers"] = [_describe(layer) for layer in carver.layers]
    # Without a file, a tree is no more than a kernel's placeholder initramfs or an empty overlay.
    trees = [
        (layer, layer.tree)
        for layer in carver.layers
        if layer.tree and (layer.tree.count(stat.S_IFREG) or layer.tree.escapes)
    ]
    if not trees:
        problems.append(_why_nothing(carver.layers, curve))
        return result
    root, tree = max(trees, key=lambda pair: (pair[0].is_root, len(pair[1].entries)))
    if not root.is_root:
        problems.append("no layer looks like a root filesystem, so the largest tree was taken")
    export.write_archive(tree, out / "rootfs.tar")
    export.write_listing(tree, out / "listing.jsonl")
    return result | _examine(carver, root, tree, problems)
