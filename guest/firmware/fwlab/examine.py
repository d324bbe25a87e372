"""What the report says of an image's files."""

from collections.abc import Iterator
from dataclasses import asdict

from .carve import Carver, Filesystem
from .findings import Finding, accounts, components, hardening, keys, logins, startup, telnet
from .hints.nvram import Nvram
from .tree import Tree

MAX_ROWS = 20000


def _escapes(tree: Tree) -> Iterator[Finding]:
    for escape in tree.escapes:
        if escape.is_link:
            kind, title = "link_escape", "A link climbs out of the root"
        else:
            kind, title = "path_traversal", "A name climbs out of the root"
        yield Finding(kind, "medium", title, escape.path, f"It was {escape.original}")


def _findings(
    one: Filesystem, root: Filesystem, nvram: Nvram, secrets: list[str]
) -> Iterator[Finding]:
    yield from _escapes(one.tree)
    yield from accounts.examine(one.tree, secrets)
    yield from keys.examine(one.tree)
    yield from telnet.examine(one.tree)
    yield from logins.examine(one.tree, nvram if one is root else None)


def _other_roots(roles: list[str], root: Filesystem) -> Iterator[dict[str, object]]:
    if others := [str(number) for number, role in enumerate(roles) if role == "other_root"]:
        title = f"The image has {len(others) + 1} root filesystems"
        detail = (
            f"Number {roles.index('root')} was taken. Choose {' or '.join(others)} with --root."
        )
        yield asdict(Finding("several_roots", "info", title, "", detail)) | {"layer": root.layer.id}


def examine(
    carver: Carver,
    root: Filesystem,
    roles: list[str],
    nvram: Nvram,
    secrets: list[str],
    problems: list[str],
) -> dict[str, object]:
    """Adds the password hashes to `secrets`."""
    ordered = [root, *(one for one in carver.filesystems if one is not root)]
    findings: dict[Finding, int] = {}  # Two banks mostly have the same.
    for one in ordered:
        for finding in _findings(one, root, nvram, secrets):
            findings.setdefault(finding, one.layer.id)
    lists = {
        "findings": [
            *(asdict(finding) | {"layer": layer} for finding, layer in findings.items()),
            *_other_roots(roles, root),
        ],
        "startup": [asdict(service) for service in startup.services(root.tree)],
        "components": components.describe(ordered, carver.banners),
        "hardening": [
            asdict(program) | {"layer": one.layer.id}
            for one in ordered
            for program in hardening.programs(one.tree)
        ],
    }
    for name, rows in lists.items():
        if len(rows) > MAX_ROWS:
            problems.append(f"`{name}` has only the first {MAX_ROWS} of {len(rows)} rows")
    return {name: rows[:MAX_ROWS] for name, rows in lists.items()}
