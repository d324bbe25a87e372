"""Lists the versions of a Debian package. The server downloads and verifies them."""

import json
import os
import re
import subprocess
from pathlib import Path

from registry import FetchError, Registry, UnreachableError

TOOLS = Path(__file__).parent.parent / "template-tools"
NO_SNAPSHOTS = "Debian's snapshot archive cannot be reached, so the range has only today's versions"


def current_versions(name: str, apt: Path) -> list[str]:
    """Those that Debian 12 has today. `apt` is a folder for private-apt."""
    env = os.environ | {"APT_CONFIG": str(apt / "config")}
    try:
        subprocess.run([TOOLS / "private-apt", apt, "amd64"], check=True)
        subprocess.run(["apt-get", "-qq", "--error-on=any", "update"], env=env, check=True)
        table = subprocess.check_output(["apt-cache", "madison", name], env=env, text=True)
    except subprocess.CalledProcessError as error:
        raise UnreachableError("cannot get Debian's package lists") from error
    return [line.split("|")[1].strip() for line in table.splitlines()]


def list_versions(name: str, apt: Path) -> tuple[list[str], list[str]]:
    """With notes for the report."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]+", name):
        raise FetchError(f"{name} is not the name of a Debian package")
    archive = Registry(os.environ.get("BLASTCELL_DEBIAN_SNAPSHOT") or "https://snapshot.debian.org")
    try:
        listing = json.loads(archive.get(f"{archive.url}mr/binary/{name}/")[0])
    except UnreachableError:
        return current_versions(name, apt), [NO_SNAPSHOTS]
    return [*{each["binary_version"] for each in listing["result"]}], []
