"""The files that an index has for the guest's Python."""

import configparser
import contextlib
import functools
import html
import json
import os
import re
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version
from registry import Download, Registry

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


@dataclass
class File:
    name: str
    version: Version
    download: Download
    time: str  # Empty if the index does not say.
    is_wheel: bool
    is_foreign: bool  # A wheel for another platform.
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


def file_of(entry: dict[str, Any], address: str) -> File:
    url, fragment = urllib.parse.urldefrag(urllib.parse.urljoin(address, entry["url"]))
    name = urllib.parse.unquote(urllib.parse.urlsplit(url).path).rpartition("/")[2]
    is_foreign, fits = False, True
    if is_wheel := name.endswith(".whl"):
        _, version, _, its_tags = parse_wheel_filename(name)
        is_foreign = not its_tags & TAGS
    else:
        version = parse_sdist_filename(re.sub(r"\.(tar\.bz2|tgz)$", ".tar.gz", name))[1]
    with contextlib.suppress(InvalidSpecifier):
        fits = PYTHON in SpecifierSet(entry.get("requires-python") or "")
    algorithm, _, digest = fragment.partition("=")
    if sha256 := entry.get("hashes", {}).get("sha256"):
        algorithm, digest = "sha256", sha256
    usable = fits and entry.get("yanked", False) is False
    time = entry.get("upload-time") or ""
    return File(name, version, Download(url, algorithm, digest), time, is_wheel, is_foreign, usable)


def entries_of(page: str) -> Iterator[dict[str, Any]]:
    """Of an index's HTML, with the keys that its JSON would have."""
    for anchor in re.findall(r"""<a\s((?:"[^"]*"|'[^']*'|[^>])*)>""", page):
        pairs = re.findall(r"""([\w-]+)(?:\s*=\s*("[^"]*"|'[^']*'))?""", anchor)
        entry = {key.removeprefix("data-"): html.unescape(value[1:-1]) for key, value in pairs}
        yield entry | {"url": entry.get("href", "")}


@functools.cache
def files_of(name: str) -> list[File]:
    accept = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
    body, address = index().get(f"{index().url}{canonicalize_name(name)}/", accept)
    page = body.decode(errors="replace")
    files = []
    for entry in json.loads(page)["files"] if page.lstrip().startswith("{") else entries_of(page):
        with contextlib.suppress(ValueError):  # Eggs, installers and malformed versions.
            files.append(file_of(entry, address))
    return files


def time_of(name: str, version: Version) -> str:
    """When its first file came."""
    return min((file.time for file in files_of(name) if file.version == version), default="")
