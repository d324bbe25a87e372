"""Lays out an npm package's dependencies as npm would, from the registry's lists alone."""

import base64
import functools
import json
import os
import re
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import semantic_version  # type: ignore[import-not-found]
from registry import (
    MAX_DEPENDENCIES,
    UNDATED,
    Download,
    Fetched,
    FetchError,
    Folder,
    NotFoundError,
    Registry,
    end_of_next_day,
    origin_of,
)

PUBLIC = "https://registry.npmjs.org/"
NAME = re.compile(r"(@[\w-][\w.-]*/)?[\w-][\w.-]*")
GUEST = {"os": "linux", "cpu": "x64", "libc": "glibc"}
Release = dict[str, Any]
Place = tuple[str, ...]  # The packages that it lies within, and then its own name.


@functools.cache
def settings() -> dict[str, str]:
    """The user's. A project's .npmrc is not read, since it may have come with a sample."""
    variables = {
        name[11:].lower(): value
        for name, value in os.environ.items()
        if name.lower().startswith("npm_config_") and value
    }
    found = {}
    for file in ("/etc/npmrc", variables.get("userconfig", "~/.npmrc")):
        if (path := Path(file).expanduser()).is_file():
            for line in path.read_text("utf-8-sig").splitlines():
                key, _, value = line.partition("=")
                found[key.strip()] = os.path.expandvars(value.strip().strip("\"'"))
    return found | variables


def registry_for(name: str) -> Registry:
    given = settings()
    url = given.get(name.partition("/")[0] + ":registry") or given.get("registry") or PUBLIC
    registry = Registry(url, authorities=given.get("cafile", ""))
    for key, value in given.items():
        place, _, kind = key.rpartition(":")
        if place and registry.url.partition(":")[2].startswith(place.rstrip("/") + "/"):
            scheme = {"_authToken": "Bearer ", "_auth": "Basic "}.get(kind)
            registry.authorization = scheme + value if scheme else registry.authorization
    return registry


@functools.cache
def releases_of(name: str, dated: bool) -> dict[str, Any]:
    registry = registry_for(name)
    accept = ("" if dated else "application/vnd.npm.install-v1+json, ") + "application/json"
    return dict(json.loads(registry.get(registry.url + name.replace("/", "%2f"), accept)[0]))


def satisfies(version: str, wanted: str) -> bool:
    text = re.sub(r"\s+", " ", re.sub(r"([<>=~^]+)\s*v?", r"\1", wanted.strip()))
    try:
        return semantic_version.Version(version) in semantic_version.NpmSpec(text or "*")
    except ValueError:
        return False


def choose(name: str, wanted: str, before: str = "") -> Release:
    """NotFoundError also for what no registry has, such as a git repository or a URL."""
    if alias := re.fullmatch(r"npm:(@?[^@]+)@?(.*)", wanted):
        name, wanted = alias.groups()
    if not NAME.fullmatch(name) or re.search("[:/]", wanted):
        raise NotFoundError(f"{name}@{wanted} is not in a registry")
    listing = releases_of(name, bool(before))
    releases, tags = listing.get("versions", {}), listing.get("dist-tags", {})
    if before and wanted == "latest":
        wanted = "*"
    if (exact := tags.get(wanted, wanted)) in releases:
        return dict(releases[exact])
    if not (fitting := [version for version in releases if satisfies(version, wanted)]):
        raise NotFoundError(f"the registry has no {name}@{wanted}")
    if before:
        early = [
            version for version in fitting if listing.get("time", {}).get(version, "") < before
        ]
        fitting = early or [min(fitting, key=semantic_version.Version)]
    latest = tags.get("latest")
    return dict(
        releases[latest if latest in fitting else max(fitting, key=semantic_version.Version)]
    )


def try_to_choose(before: str, need: tuple[str, str]) -> Release | None:
    try:
        return choose(*need, before)
    except NotFoundError:  # The guest names what is missing.
        return None


def suits_guest(release: Release) -> bool:
    def allows(words: Any, own: str) -> bool:
        words = [words] if isinstance(words, str) else words or []
        only = [word for word in words if not word.startswith("!")]
        return f"!{own}" not in words and (not only or own in only or "any" in only)

    return all(allows(release.get(key), own) for key, own in GUEST.items())


def needs_of(release: Release) -> dict[str, str]:
    optional_peers = release.get("peerDependenciesMeta") or {}
    peers = (release.get("peerDependencies") or {}).items()
    needs = {
        **{key: value for key, value in peers if not optional_peers.get(key, {}).get("optional")},
        **(release.get("dependencies") or {}),
        **(release.get("optionalDependencies") or {}),
    }
    bundled = release.get("bundleDependencies") or []
    bundled = needs if bundled is True else bundled
    return {
        key: value for key, value in needs.items() if NAME.fullmatch(key) and key not in bundled
    }


def lay_out(
    roots: dict[str, Release], pool: ThreadPoolExecutor, before: str
) -> dict[Place, Release]:
    """Each goes to the top, or below the one that needs it if another version is in the way."""
    tree: dict[Place, Release] = {(name,): root for name, root in roots.items()}
    level = [*tree]
    while level:
        needs = [(place, need) for place in level for need in needs_of(tree[place]).items()]
        level = []
        chosen = pool.map(functools.partial(try_to_choose, before), [need for _, need in needs])
        for (place, (other, wanted)), release in zip(needs, chosen, strict=True):
            visible = ((*place[:depth], other) for depth in range(len(place), -1, -1))
            nearest = next((tree[each] for each in visible if each in tree), None)
            if not release or not suits_guest(release):
                continue
            if nearest and (nearest == release or satisfies(nearest["version"], wanted)):
                continue
            level.append((*place, other) if nearest else (other,))
            tree[level[-1]] = release
        if len(tree) > MAX_DEPENDENCIES + 1:
            raise FetchError("it has over 1,000 dependencies")
    return tree


def download_of(release: Release, registry: Registry) -> Download:
    dist = release["dist"]
    url = dist["tarball"]
    if origin_of(url) != origin_of(registry.url):  # A mirror may keep the original's addresses.
        url = registry.url + urllib.parse.urlsplit(url).path.lstrip("/")
    if hashes := re.match(r"(sha\d+)-(\S+)", dist.get("integrity", "")):
        return Download(url, hashes[1], base64.b64decode(hashes[2]).hex())
    return Download(url, "sha1", dist.get("shasum", ""))


def save_tree(
    roots: dict[str, Release], folder: Folder, before: str = "", own: str = ""
) -> dict[Place, Release]:
    """Each goes to dependencies/PLACE.tgz. With `own`, that is the name for the only root."""

    def save(place: Place, release: Release) -> None:
        is_own = own and place == (*roots,)
        path = own if is_own else "dependencies/" + "/node_modules/".join(place)
        registry = registry_for(release["name"])
        folder.add(path + ".tgz", registry, download_of(release, registry))

    with ThreadPoolExecutor(8) as pool:
        tree = lay_out(roots, pool, before)
        list(pool.map(save, tree, tree.values()))
    return tree


def fetch_npm(name: str, version: str, folder: Folder) -> None:
    root = choose(name, version or "latest")
    own = re.sub(r"[^\w.+-]", "-", f"{name.lstrip('@')}-{root['version']}")
    save_tree({name: root}, folder, own=own)


def describe(tree: dict[Place, Release]) -> Fetched:
    scripts = " ".join(str((each.get("scripts") or {}).get("install")) for each in tree.values())
    compiles = "gyp" in scripts or any(each.get("gypfile") for each in tree.values())
    return Fetched(
        dependencies=sorted({f"{each['name']}@{each['version']}" for each in tree.values()}),
        packages=["nodejs", *(["node-gyp", "libnode-dev", "g++", "make"] if compiles else [])],
    )


def list_versions(name: str) -> list[str]:
    return [*releases_of(name, True).get("versions", {})]


def fetch_release(name: str, version: str, folder: Folder) -> Fetched:
    listing = releases_of(name, True)
    version = listing.get("dist-tags", {}).get(version, version.removeprefix("v"))
    if version not in listing.get("versions", {}):
        raise NotFoundError(f"the registry has no {name}@{version}")
    time = listing.get("time", {}).get(version, "")
    fetched = describe(
        save_tree({name: listing["versions"][version]}, folder, end_of_next_day(time))
    )
    fetched.dependencies.remove(f"{listing['versions'][version]['name']}@{version}")
    fetched.version, fetched.date = version, time[:10]
    fetched.notes = [UNDATED] if fetched.dependencies and not time else []
    return fetched


def fetch_required(names: list[str], folder: Folder) -> Fetched:
    parts = (re.split(r"(?<=.)@", name, maxsplit=1) + ["latest"] for name in names)
    return describe(save_tree({name: choose(name, wanted) for name, wanted, *_ in parts}, folder))
