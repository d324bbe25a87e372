"""Where a triage keeps things in its guest, as jobs/triage/target_steps.h expects them."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

DOWNLOADS = Path("/var/triage/downloads")
OWN_FILES = Path("/var/triage/own-files")  # The target's, one on a line.
POC_ENVIRONMENT = Path("/var/triage/poc-env")
AFTER_POC_COPY = Path("/var/triage/after-poc-copy")
POC = Path("/opt/poc")
TARGET = Path("/opt/target")
REQUIRES = Path("/opt/requires")


def add_line(script: Path, line: str) -> None:
    with script.open("a") as file:
        print(line, file=file)


def list_own(paths: Iterable[Path]) -> None:
    OWN_FILES.write_bytes(b"".join(bytes(path) + b"\n" for path in paths if not path.is_dir()))


def untar(archive: Path, folder: Path) -> None:
    """Without its top folder."""
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xmof", archive, "-C", folder, "--strip-components=1"], check=True)
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
