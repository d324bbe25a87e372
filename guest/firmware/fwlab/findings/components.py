"""Software and its versions, from package databases and from the programs themselves."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import quote

from ..banners import Banners
from ..carve import Filesystem
from ..elf import MAGIC
from ..tree import Tree

DATABASES = {
    "/usr/lib/opkg/status": "opkg",
    "/var/lib/opkg/status": "opkg",
    "/usr/lib/ipkg/status": "opkg",
    "/var/lib/dpkg/status": "deb",
    "/lib/apk/db/installed": "apk",
}
DISTRIBUTIONS = {"opkg": "openwrt", "deb": "debian", "apk": "alpine"}
NAME = re.compile(r"^(?:Package: |P:)(\S+)", re.MULTILINE)
VERSION = re.compile(r"^(?:Version: |V:)(\S+)", re.MULTILINE)
# Without a distribution's epoch and revision, or a vendor's suffix.
UPSTREAM = re.compile(r"(?:\d+:)?(\d+(?:\.\d+)+(?:[a-z]{1,2}\d*(?![a-z]))?)")
MODULES = re.compile(r"/lib/modules/(\d+\.\d+[^/]*)")
MAX_FILES = 20


@dataclass(frozen=True)
class Software:
    """A row of catalog.toml."""

    cpe: list[str]
    packages: list[str] = field(default_factory=list)
    file: str = ""
    marker: str = ""
    banner: str = ""
    bare: str = ""
    in_name: str = ""

    def version_in(self, name: str, data: bytes) -> str:
        if not re.search(self.marker.encode(), data):
            return ""
        if self.in_name and (found := re.search(self.in_name, name)):
            return found[1]
        if self.banner and (banner := re.search(self.banner.encode(), data)):
            return banner[1].decode()
        alone = set(re.findall(rf"\x00({self.bare})(?=\x00)".encode(), data) if self.bare else [])
        return alone.pop().decode() if len(alone) == 1 else ""


ROWS = tomllib.loads(Path(__file__).with_name("catalog.toml").read_text())
CATALOG = {name: Software(**row) for name, row in ROWS.items()}
PACKAGES = {alias: name for name, one in CATALOG.items() for alias in (name, *one.packages)}
FILE_NAMES = {name: re.compile(one.file) for name, one in CATALOG.items() if one.file}


@dataclass
class Component:
    name: str
    version: str
    source: str  # "opkg", "deb", "apk", or "binary" for a banner or a file's name.
    path: str
    purl: str
    files: list[str]  # Its programs and libraries.


def _in_binary(name: str, version: str, path: str) -> Component:
    purl = f"pkg:generic/{name}@{quote(version, safe='')}"
    return Component(name, version, "binary", path, purl, [path] if path else [])


def _binaries_of(package: str, database: str, tree: Tree) -> list[str]:
    listed = tree.text(f"{database.removesuffix('status')}info/{package}.list").split()
    entries = ((tree.real_path(path), tree.find(path)) for path in listed)
    return sorted({path for path, entry in entries if entry and entry.data.startswith(MAGIC)})


def _packages(tree: Tree) -> Iterator[Component]:
    named = re.search(r"^ID=\"?(\w+)", tree.text("/etc/os-release"), re.MULTILINE)
    for path, source in DATABASES.items():
        distribution = named[1].lower() if named else DISTRIBUTIONS[source]
        for record in tree.text(path).split("\n\n"):
            name, version = NAME.search(record), VERSION.search(record)
            if not name or not version or re.search("not-installed|config-files", record):
                continue
            purl = f"pkg:{source}/{distribution}/{quote(name[1], '')}@{quote(version[1], ':')}"
            files = _binaries_of(name[1], path, tree) if name[1] in PACKAGES else []
            yield Component(name[1], version[1], source, path, purl, files)


def _binaries(tree: Tree) -> Iterator[Component]:
    for path in sorted(tree.entries):
        if match := MODULES.fullmatch(path):
            yield _in_binary("linux", match[1], path)
    for path, entry in tree.binaries():
        file_name = path.rpartition("/")[2]
        for name, pattern in FILE_NAMES.items():
            if pattern.search(file_name) and (v := CATALOG[name].version_in(file_name, entry.data)):
                yield _in_binary(name, v, path)


def _in_tree(tree: Tree) -> list[Component]:
    """A banner counts only for what no package accounts for."""
    packages = list(_packages(tree))
    by_software = {PACKAGES.get(package.name): package for package in packages}
    others = []
    for component in _binaries(tree):
        package = by_software.get(component.name)
        if package is None:
            others.append(component)
        elif component.path not in package.files:
            package.files.append(component.path)
    return packages + others


def _cpes(component: Component) -> list[str]:
    software, version = PACKAGES.get(component.name), UPSTREAM.match(component.version)
    if not software or not version:
        return []
    products = (name if name.count(":") == 2 else f"a:{name}" for name in CATALOG[software].cpe)
    return [f"cpe:2.3:{product}:{version[1]}:*:*:*:*:*:*:*" for product in products]


def describe(filesystems: list[Filesystem], banners: Banners) -> list[dict[str, object]]:
    """Each version of each once, with the first layer that has it."""
    found: dict[tuple[str, str], tuple[Component, dict[str, object]]] = {}
    for one in filesystems:
        for component in _in_tree(one.tree):
            key = component.name, component.version
            first, _ = found.setdefault(key, (component, {"layer": one.layer.id}))
            first.files = list(dict.fromkeys(first.files + component.files))[:MAX_FILES]
    known = {(PACKAGES.get(name), version.partition("-")[0]) for name, version in found}
    for name, version in banners.versions:
        if (name, version.partition("-")[0]) not in known:
            found[name, version] = _in_binary(name, version, ""), {}
    rows = (found[key] for key in sorted(found))
    return [asdict(component) | place | {"cpes": _cpes(component)} for component, place in rows]
