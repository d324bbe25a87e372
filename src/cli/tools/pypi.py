"""Finds a Python package and its dependencies in an index, for the guest's Python."""

import configparser
import contextlib
import functools
import html
import io
import json
import os
import re
import subprocess
import tarfile
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version
from registry import Download, FetchError, Folder, NotFoundError, Registry

from packaging import tags

PYTHON = "3.11.2"
PLATFORMS = [
    *(f"manylinux_2_{minor}_x86_64" for minor in range(36, 4, -1)),
    *(f"manylinux{year}_x86_64" for year in (2014, 2010, 1)),
]
TAGS = {
    *tags.cpython_tags((3, 11), ["cp311"], PLATFORMS),
    *tags.compatible_tags((3, 11), "cp311", PLATFORMS),
}
MARKERS = {
    "implementation_name": "cpython",
    "os_name": "posix",
    "platform_machine": "x86_64",
    "platform_python_implementation": "CPython",
    "platform_system": "Linux",
    "python_full_version": PYTHON,
    "python_version": "3.11",
    "sys_platform": "linux",
}


@dataclass
class File:
    name: str
    version: Version
    download: Download
    is_wheel: bool
    usable: bool  # Neither yanked nor meant for another Python.


@functools.cache
def index() -> Registry:
    """The user's, as pip would find it."""
    config = configparser.RawConfigParser()
    folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    files = ["/etc/pip.conf", "~/.pip/pip.conf", f"{folder}/pip/pip.conf"]
    config.read(
        map(os.path.expanduser, [*files, os.environ.get("PIP_CONFIG_FILE", "")]), "utf-8-sig"
    )

    def setting(key: str) -> str:
        spellings = (key, key.replace("-", "_"))
        given = (config.get(s, k, fallback="") for s in ("install", "global") for k in spellings)
        return os.environ.get("PIP_" + spellings[1].upper()) or next(filter(None, given), "")

    return Registry(setting("index-url") or "https://pypi.org/simple/", authorities=setting("cert"))


def file_at(link: str, attributes: dict[str, str]) -> File | None:
    """None if it is a wheel for another platform."""
    url, fragment = urllib.parse.urldefrag(link)
    name = urllib.parse.unquote(urllib.parse.urlsplit(url).path).rpartition("/")[2]
    if is_wheel := name.endswith(".whl"):
        _, version, _, its_tags = parse_wheel_filename(name)
        if not its_tags & TAGS:
            return None
    else:
        version = parse_sdist_filename(name)[1]
    fits = PYTHON in SpecifierSet(attributes.get("data-requires-python", ""))
    algorithm, _, digest = fragment.partition("=")
    usable = fits and "data-yanked" not in attributes
    return File(name, version, Download(url, algorithm, digest), is_wheel, usable)


@functools.cache
def files_of(name: str) -> list[File]:
    page, address = index().get(f"{index().url}{name}/", "text/html")
    files = []
    for anchor in re.findall(
        r"""<a\s((?:"[^"]*"|'[^']*'|[^>])*)>""", page.decode(errors="replace")
    ):
        pairs = re.findall(r"""([\w-]+)(?:\s*=\s*("[^"]*"|'[^']*'))?""", anchor)
        attributes = {key: html.unescape(value[1:-1]) for key, value in pairs}
        with contextlib.suppress(ValueError):  # Eggs, installers and malformed versions.
            files.append(file_at(urllib.parse.urljoin(address, attributes.get("href")), attributes))
    return [file for file in files if file]


def choose(name: str, wanted: SpecifierSet) -> File:
    """The newest wheel that fits, or else the newest sdist."""
    files = files_of(canonicalize_name(name))
    versions = set(wanted.filter({file.version for file in files}))
    if not (fitting := [file for file in files if file.version in versions]):
        raise NotFoundError(f"the index has no {name}{wanted} for Python 3.11 on x86-64 Linux")
    return max(fitting, key=lambda file: (file.usable, file.is_wheel, file.version))


def read_requirements(files: list[Path], blastcell: str) -> dict[str, list[str]]:
    """A package's archive is opened only in a guest."""
    with tarfile.open(fileobj=(bundle := io.BytesIO()), mode="w", dereference=True) as archive:
        for file in files:
            archive.add(file, file.name)
    guest = ["--template", "unpack", "--network", "none", "--", "python3", "/opt/requirements.py"]
    read = subprocess.run(
        [blastcell, "run", *guest], input=bundle.getvalue(), capture_output=True, check=False
    )
    if read.returncode != 0:
        raise FetchError(
            "cannot read its requirements: " + read.stderr.decode(errors="replace")[-300:]
        )
    return dict(json.loads(read.stdout))


def applicable(lines: list[str], extras: set[str]) -> list[Requirement]:
    """Leaves out those with a URL: only the index is asked."""
    found = []
    for line in lines:
        with contextlib.suppress(InvalidRequirement):
            need = Requirement(line)
            settings = [MARKERS | {"extra": extra} for extra in {"", *extras}]
            if not need.url and (not need.marker or any(map(need.marker.evaluate, settings))):
                found.append(need)
    return found


def fetch_pypi(name: str, version: str, folder: Folder, blastcell: str) -> None:
    """Goes down level by level, and keeps the first version that it chooses of each."""
    root = choose(name, SpecifierSet("==" * version[:1].isalnum() + version))
    chosen = {canonicalize_name(name): root.name}
    lines = read_requirements([folder.add(root.name, index(), root.download)], blastcell)
    needs = applicable(lines[root.name], set())
    seen: set[str] = set()

    def save(key: str, wanted: SpecifierSet) -> Path | None:
        try:
            file = choose(key, wanted)
        except NotFoundError:  # The guest names what is missing.
            return None
        return folder.add("dependencies/" + file.name, index(), file.download)

    while needs := [need for need in needs if str(need) not in seen]:
        seen.update(map(str, needs))
        new: dict[str, SpecifierSet] = {}
        for need in needs:
            if (key := canonicalize_name(need.name)) not in chosen:
                new[key] = new.get(key, SpecifierSet()) & need.specifier
        with ThreadPoolExecutor(8) as pool:
            saved = dict(zip(new, pool.map(save, new, new.values()), strict=True))
        chosen |= {canonicalize_name(key): file.name if file else "" for key, file in saved.items()}
        if files := [file for file in saved.values() if file]:
            lines |= read_requirements(files, blastcell)
        needs = [
            further
            for need in needs
            for further in applicable(
                lines.get(chosen[canonicalize_name(need.name)], []), need.extras
            )
        ]
