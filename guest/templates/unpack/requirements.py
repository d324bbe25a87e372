"""Prints what each wheel or sdist in a tar file `requires` and needs to `build`, as JSON."""

import contextlib
import email
import io
import json
import re
import sys
import tarfile
import tomllib
import zipfile

from archives import members_of

MAX_METADATA = 8 << 20
WANTED = re.compile(
    r"[^/]+(\.dist-info/METADATA|/PKG-INFO|/pyproject\.toml|/setup\.py"
    r"|/(?:\w+/)?[^/]+\.egg-info/requires\.txt)"
)


def metadata_of(package: io.BytesIO) -> dict[str, str]:
    """By their last names."""
    if zipfile.is_zipfile(package):
        with zipfile.ZipFile(package) as archive:
            names = [*filter(WANTED.fullmatch, archive.namelist())][:20]
            files = {name: archive.open(name).read(MAX_METADATA) for name in names}
    else:
        package.seek(0)
        with tarfile.open(fileobj=package) as source:
            found = ((name, file) for name, file in members_of(source) if WANTED.fullmatch(name))
            files = {
                name: file.read(MAX_METADATA)
                for _, (name, file) in zip(range(20), found, strict=False)
            }
    return {name.rpartition("/")[2]: text.decode(errors="replace") for name, text in files.items()}


def from_sections(text: str) -> list[str]:
    """Of setuptools' requires.txt, whose sections are [EXTRA:MARKER]."""
    lines, conditions = [], ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            extra, _, marker = line[1:-1].partition(":")
            conditions = " and ".join(
                filter(None, (extra and f'extra == "{extra}"', marker and f"({marker})"))
            )
        else:
            lines.append(f"{line}; {conditions}" if conditions else line)
    return lines


def build_needs(files: dict[str, str]) -> list[str]:
    system = tomllib.loads(files.get("pyproject.toml", "")).get("build-system", {})
    needs = [str(need) for need in system.get("requires", ["setuptools"])]
    listed = re.search(r"setup_requires\s*=\s*[\[(]([^\])]*)", files.get("setup.py", ""))
    needs += re.findall(r"""["'](\w[^"']*)["']""", listed[1] if listed else "")
    return [*needs, "wheel"]


def requirements_of(package: bytes) -> dict[str, list[str]]:
    answer: dict[str, list[str]] = {"requires": [], "build": []}
    with contextlib.suppress(Exception):  # Its installation will name the damage.
        files = metadata_of(io.BytesIO(package))
        fields = email.message_from_string(files.get("METADATA") or files.get("PKG-INFO", ""))
        named = [str(line) for line in fields.get_all("Requires-Dist", [])]
        answer["requires"] = named or from_sections(files.get("requires.txt", ""))
        answer["build"] = build_needs(files)
    return answer


with tarfile.open(fileobj=sys.stdin.buffer, mode="r|") as packages:
    print(json.dumps({name: requirements_of(file.read()) for name, file in members_of(packages)}))
