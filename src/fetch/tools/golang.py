"""Chooses and downloads a Go module and its build list, from a module proxy."""

import functools
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import semantic_version  # type: ignore[import-not-found]
from registry import Download, Fetched, FetchError, Folder, Registry

MAX_GRAPH = 5000
# Debian's Go 1.19 has its standard library compiled, which saves minutes under emulation. It is
# tried on a module for 1.20 too, as the oldest Go that a proxy has is 1.21.
NEWEST_FOR_DEBIAN = 20
PRUNED_SINCE = 17  # From this Go on, a go.mod lists all that its packages need.
COMPILER = ["gcc", "libc6-dev"]


@functools.cache
def proxy() -> Registry:
    """The first in the user's GOPROXY."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    file = Path(os.environ.get("GOENV") or config / "go/env")
    written = re.search(r"(?m)^GOPROXY=(.+)", file.read_text() if file.is_file() else "")
    setting = os.environ.get("GOPROXY") or (written[1] if written else "https://proxy.golang.org")
    if (first := re.split("[,|]", setting)[0].strip()) in ("direct", "off"):
        raise FetchError(f"GOPROXY is {first}, and the lab needs a proxy; or use `git`")
    return Registry(first if "://" in first else "https://" + first)


def address(module: str, file: str) -> str:
    if not re.fullmatch(r"\w[\w./~+-]*", module + file) or ".." in module + file:
        raise FetchError(f"{module} {file} is not a module's name")
    escaped = re.sub("[A-Z]", lambda letter: "!" + letter[0].lower(), f"{module}/@v/{file}")
    return proxy().url + escaped


@functools.cache
def manifest_of(module: str, version: str) -> tuple[int, list[tuple[str, str]]]:
    """The minor version of its Go, and what it requires."""
    text = proxy().get(address(module, version + ".mod"))[0].decode(errors="replace")
    text = re.sub(r"//.*|\"", "", text)
    blocks = re.findall(r"(?m)^\s*require\s*(\([^)]*\)|.*)", text)
    language = re.search(r"(?m)^\s*go\s+1\.(\d+)", text)
    return int(language[1]) if language else 0, re.findall(
        r"([\w./~-]+)[ \t]+(v[^\s)]+)", "\n".join(blocks)
    )


def build_list(module: str, version: str) -> dict[str, str]:
    """Go's minimal version selection: the highest version that anything requires."""
    language, level = manifest_of(module, version)
    seen = set(level)
    while level and language < PRUNED_SINCE:
        with ThreadPoolExecutor(8) as pool:
            manifests = pool.map(lambda need: manifest_of(*need), level)
            level = [*{need for _, needs in manifests for need in needs} - seen]
        seen.update(level)
        if len(seen) > MAX_GRAPH:
            raise FetchError(f"its graph has over {MAX_GRAPH} versions of modules")
    ordered = sorted(seen, key=lambda need: semantic_version.Version(need[1][1:]))
    return dict(ordered) | {module: version}


def list_versions(module: str) -> list[str]:
    return proxy().get(address(module, "list"))[0].decode().split()


def fetch_release(module: str, version: str, folder: Folder) -> Fetched:
    wanted = "v" + version if re.match(r"\d+\.", version) else version
    is_late = not re.match(r"v[01]\.", wanted) and not re.search(r"[/.]v\d+$", module)
    if is_late and re.fullmatch(r"v\d+\.[^+]+", wanted):  # A later major version has a new path.
        wanted += "+incompatible"
    info = json.loads(proxy().get(address(module, wanted + ".info"))[0])
    modules = build_list(module, info["Version"])

    def save(name: str, its_version: str) -> None:
        download = Download(address(name, its_version + ".zip"))
        folder.add(f"{name}@{its_version}.zip", proxy(), download)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(save, modules, modules.values()))
    language = max(manifest_of(*each)[0] for each in modules.items())
    return Fetched(
        info["Version"],
        info.get("Time", "")[:10],
        sorted(f"{name}@{each}" for name, each in modules.items() if name != module),
        COMPILER,
        compiler=language,
    )


def fetch_compiler(language: int, folder: Folder) -> Fetched:
    """One for all releases, so that it is never what differs between them."""
    if language <= NEWEST_FOR_DEBIAN:
        return Fetched(packages=["golang-go"])
    download = Download(address("golang.org/toolchain", f"v0.0.1-go1.{language}.0.linux-amd64.zip"))
    folder.add("go.zip", proxy(), download)
    return Fetched()
