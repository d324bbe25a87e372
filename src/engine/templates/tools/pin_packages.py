#!/usr/bin/python3
"""pin_packages.py APT OUT PACKAGE...

APT is an up-to-date folder of private-apt. Writes OUT/config, with which apt can install each
NAME=VERSION among the packages, and takes the same version for the other packages of its source.
A version that Debian 12 no longer has comes from the snapshot archive. Prints the siblings that are
installed and must follow. Exits with 65 if Debian never had such a version.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

SNAPSHOTS = (os.environ.get("BLASTCELL_DEBIAN_SNAPSHOT") or "https://snapshot.debian.org").rstrip(
    "/"
)
KEYRING = (
    os.environ.get("BLASTCELL_DEBIAN_SNAPSHOT_KEYRING")
    or "/usr/share/keyrings/debian-archive-keyring.gpg"
)
# Where a version may first appear, the likeliest first.
SUITES = {
    "debian-security": ["bookworm-security", "trixie-security", "bullseye-security"],
    "debian": [
        "bookworm",
        "bookworm-proposed-updates",
        "sid",
        "bookworm-backports",
        "experimental",
    ],
}
Record = dict[str, str]


def apt(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, capture_output=True, text=True, check=False)


def records_of(text: str) -> list[Record]:
    return [dict(re.findall(r"(?m)^([\w-]+): (.*)", part)) for part in text.split("\n\n")]


def find(package: str) -> Record | None:
    """Only if it can be downloaded: being installed is not enough."""
    shown = records_of(apt("apt-cache", "show", package).stdout)
    return next((record for record in shown if "Filename" in record), None)


def source_of(record: Record) -> str:
    return record.get("Source", record.get("Package", "")).split(" ")[0]


def first_seen(name: str, version: str) -> list[tuple[str, str]]:
    """Archives, each with a time."""
    url = f"{SNAPSHOTS}/mr/binary/{name}/{urllib.parse.quote(version)}/binfiles?fileinfo=1"
    try:
        with urllib.request.urlopen(url, timeout=120) as reply:
            answer = json.load(reply)
    except (OSError, ValueError) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return []
        sys.exit(
            f"Debian 12 has no {name}={version} today, and {SNAPSHOTS} cannot be asked: {error}"
        )
    hashes = [each["hash"] for each in answer["result"] if each["architecture"] in ("amd64", "all")]
    found = {
        (each["archive_name"], each["first_seen"])
        for key in hashes
        for each in answer["fileinfo"][key]
    }
    return sorted((each for each in found if each[0] in SUITES and each[1].isalnum()), reverse=True)


def add_snapshot(package: str, sources: Path) -> Record:
    """Adds the suite that had it to the sources, as it was on that day."""
    before = sources.read_text()
    unreachable = ""
    for archive, time in first_seen(*package.split("=")):
        for suite in SUITES[archive]:
            options = f"[check-valid-until=no signed-by={KEYRING}]"
            line = f"deb {options} {SNAPSHOTS}/archive/{archive}/{time} {suite} main\n"
            sources.write_text(line)  # The other lists are up to date.
            updated = apt("apt-get", "-qq", "--error-on=any", "--no-list-cleanup", "update")
            sources.write_text(before + line)
            if updated.returncode == 0 and (record := find(package)):
                return record | {"Suite": suite}
            if updated.returncode != 0 and "does not have a Release file" not in updated.stderr:
                unreachable = updated.stderr
    print(unreachable or f"neither it nor its snapshot archive has {package}", file=sys.stderr)
    sys.exit(1 if unreachable else os.EX_DATAERR)


def main() -> None:
    base, out, packages = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    shutil.copy(base / "etc/apt/sources.list", out)
    shutil.copytree(base / "var/lib/apt/lists", out / "lists")
    settings = {
        "Etc::SourceList": "sources.list",
        "Etc::Preferences": "preferences",
        "State::Lists": "lists",
        "Cache::pkgcache": "cache",
        "Cache::srcpkgcache": "source-cache",
    }
    lines = (f'Dir::{key} "{out / name}";\n' for key, name in settings.items())
    (out / "config").write_text((base / "config").read_text() + "".join(lines))
    os.environ["APT_CONFIG"] = str(out / "config")
    installed = records_of((base / "status").read_text(errors="replace"))
    named = {package.partition("=")[0] for package in packages}
    pins = ""
    for package in (each for each in packages if "=" in each):
        name, version = package.split("=")
        if any((each.get("Package"), each.get("Version")) == (name, version) for each in installed):
            continue
        record = find(package) or add_snapshot(package, out / "sources.list")
        pins += f"Package: src:{source_of(record)}\nPin: version {version}\nPin-Priority: 1001\n\n"
        if "Suite" in record:  # Its dependencies are of its day too, unless they are installed.
            host = urllib.parse.urlsplit(SNAPSHOTS).hostname
            priority = 990 if "bookworm" in record["Suite"] else 500
            pins += f"Package: *\nPin: origin {host}\nPin-Priority: {priority}\n\n"
        for other in installed:
            sibling = f"{other.get('Package')}={version}"
            if (
                source_of(other) == source_of(record)
                and other["Package"] not in named
                and find(sibling)
            ):
                print(sibling)
    (out / "preferences").write_text(pins)


main()
