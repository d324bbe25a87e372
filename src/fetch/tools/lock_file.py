"""lock_file.py NAME FILE: prints a package URL for each package that a lock file names.

FILE is in UTF-8, and NAME tells its format. An entry that no registry has is printed after a "!".
"""

import json
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def npm_purl(name: str, version: str, source: str) -> str:
    if alias := re.fullmatch(r"npm:(@?[^@]+)@(.+)", version):
        name, version = alias.groups()
    in_registry = not source or re.search(r"^https?://.*/-/|@npm:", source)
    return f"pkg:npm/{name}@{version}" if in_registry and version[:1].isdigit() else f"!{name}"


def from_npm_tree(tree: dict[str, Any]) -> Iterator[str]:
    for name, entry in tree.get("dependencies", {}).items():
        yield npm_purl(name, entry["version"], entry.get("resolved") or "")
        yield from from_npm_tree(entry)


def from_npm(lock: dict[str, Any]) -> Iterator[str]:
    if "packages" not in lock:
        yield from from_npm_tree(lock)
    for path, entry in lock.get("packages", {}).items():
        if "node_modules/" in path and not entry.get("link") and not entry.get("inBundle"):
            name = entry.get("name") or path.rpartition("node_modules/")[2]
            yield npm_purl(name, entry.get("version", ""), entry.get("resolved") or "")


def from_yarn(text: str) -> Iterator[str]:
    for head, body in re.findall(r'(?m)^"?([^#\s].*):\n((?:[ \t].*\n?)+)', text):
        fields = dict(re.findall(r'(?m)^  (\w+):? "?([^"\n]*)', body))
        source = fields.get("resolved") or fields.get("resolution", "")
        named = re.match(r"(?:@?[^@]+@npm:(?=[@a-z]))?(@?[^@]+)@", head)
        if named and not re.search("@(workspace|patch):", source):
            yield npm_purl(named[1], fields["version"], source)


def from_requirements(text: str) -> Iterator[str]:
    """A requirement that is not pinned stands for the newest release that it allows."""
    for whole in text.replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)(#|--hash).*|;.*", "", whole).strip()
        if parts := re.fullmatch(
            r"([A-Za-z0-9][\w.-]*)\s*(?:\[.*\])?\s*\(?([<>=!~][^()]*)?\)?", line
        ):
            wanted = re.sub(r"\s", "", parts[2] or "")
            wanted = re.sub(r"^===?(?=[^,]*$)", "", wanted)
            yield f"pkg:pypi/{parts[1]}" + (f"@{wanted}" if wanted else "")
        elif line and not re.match(r"-[ifc]\b|--(?!requirement|editable)", line):
            yield "!" + line


def from_toml(text: str) -> Iterator[str]:
    """Of Poetry, uv and PDM."""
    for entry in tomllib.loads(text).get("package", []):
        source = entry.get("source", {})
        if source.keys() & {"editable", "virtual"}:  # The project itself.
            continue
        in_index = not source or "registry" in source or source.get("type") == "legacy"
        yield f"pkg:pypi/{entry['name']}@{entry['version']}" if in_index else "!" + entry["name"]


def from_pipenv(lock: dict[str, Any]) -> Iterator[str]:
    for name, entry in (lock.get("default", {}) | lock.get("develop", {})).items():
        yield (
            f"pkg:pypi/{name}@{entry['version'].lstrip('=')}" if "version" in entry else "!" + name
        )


def entries(name: str, text: str) -> Iterator[str]:
    if name.endswith(".json"):
        return from_npm(json.loads(text))
    if name == "pipfile.lock":
        return from_pipenv(json.loads(text))
    if name == "yarn.lock":
        return from_yarn(text)
    return from_toml(text) if name.endswith(".lock") else from_requirements(text)


try:
    print("\n".join(dict.fromkeys(entries(sys.argv[1], Path(sys.argv[2]).read_text("utf-8")))))
except (ValueError, KeyError, TypeError, AttributeError) as error:
    sys.exit(f"it is malformed: {error!r}")
