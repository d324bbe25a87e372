"""What each of an image's filesystems is for."""

from .carve import Carver, Filesystem, Layer
from .rootfs import can_boot

WRITABLE = ("jffs2", "ubifs", "yaffs2")


def likeliest_root(filesystems: list[Filesystem]) -> Filesystem:
    """The first of equals, which is the bank that most loaders try first."""
    return max(
        filesystems,
        key=lambda one: (
            one.is_like_a_root,
            can_boot(one.tree),
            one.tree.find("/bin/sh") is not None,
            len(one.tree.entries),
        ),
    )


def _ancestors(layer: Layer, carver: Carver) -> set[int]:
    found = set()
    while layer.parent is not None:
        found.add(layer.parent)
        layer = carver.layers[layer.parent]
    return found


def role_of(one: Filesystem, root: Filesystem, carver: Carver) -> str:
    if one is root:
        return "root"
    if one.is_like_a_root and can_boot(one.tree):
        return "other_root"
    if one.layer is root.layer or one.layer.id in _ancestors(root.layer, carver):
        return "wrapper"
    return "writable" if one.layer.format.name in WRITABLE else "data"
