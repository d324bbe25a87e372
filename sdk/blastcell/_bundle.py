"""Has the `blastcell` program download what a triage file names."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

from ._private_server import find_binary
from .errors import BadInputError, error_from


def needs_bundle(file: Path) -> bool:
    """Whether it may need more than the files beside it."""
    try:
        document = tomllib.loads(file.read_text(json.detect_encoding(file.read_bytes())))
        top = {key.lower(): value for key, value in document.items()}
        target = {key.lower(): value for key, value in top.get("target", {}).items()}
    except (OSError, ValueError, AttributeError):
        return False  # The server names the mistake.
    is_own = "{version}" in str(target) and not target.get("install")
    return bool(
        (file.parent / ".bundle").exists()
        or "requires" in top
        or target.keys() & {"git", "dockerfile", "compose"}
        or ":" in str(target.get("image", ""))
        or re.search(r"[<>=*(]|\.x\b|\[\d|\[,", str(top.get("versions")))
        or ("purl" in top and not is_own and find_binary(os.environ))
    )


def write_bundle(file: Path, folder: Path) -> Path:
    if not (binary := find_binary(os.environ)):
        raise BadInputError(
            f"{file} needs downloads; put `blastcell` on PATH, or set BLASTCELL_BIN"
        )
    command = [binary, "--json", "triage", "fetch", str(file), "--out", str(folder)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if result.returncode == 0:
        return folder
    if result.stdout.startswith(b"{"):
        raise error_from(json.loads(result.stdout))
    raise BadInputError(f"{binary} failed: {result.stderr.decode(errors='replace')}")
