"""What the end-to-end tests and the slow suites share."""

import os
import re
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BLASTCELL_TEST_BUILD", ROOT / "build"))
BINARY = BUILD / "blastcell"
CACHE = Path(
    os.environ.get("BLASTCELL_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "blastcell")
)


def wait_for(condition, seconds=120, what=None):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.05)
    return value


def is_running(pid):
    """A dead first thread is not enough: the others still hold the process's descriptors."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
        return state != "Z" or len(os.listdir(f"/proc/{pid}/task")) > 1
    except OSError:
        return False


def peak_memory(pid):
    return int(re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) << 10
