"""What a user's type checker makes of the SDK."""

import subprocess
import sys

from tests.support import ROOT

# Under --strict, an `ignore` that hides no error is an error itself.
PROGRAM = """
import blastcell
from blastcell import Job, Sandbox

report = blastcell.detonate("a.sh", timeout=60, label="mail", tier="auto").wait()
verdict: str = report["verdict"]
report["verdcit"]  # type: ignore[typeddict-item]
report["processes"][0]["args"]  # type: ignore[typeddict-item]
blastcell.detonate("a.sh", timeuot=60)  # type: ignore[call-arg]
blastcell.triage(file="triage.toml", attempts=3).wait()["versions"][0]["result"]
blastcell.firmware("test", "a.bin", cases="cases.toml", jobs="two")  # type: ignore[arg-type]
Sandbox.create().info["stauts"]  # type: ignore[typeddict-item]


def of_any_kind(job: Job) -> object:
    return job.wait()["anything"]


of_any_kind(Job.get("id"))
"""


def test_mypy_catches_a_misspelt_key_or_option(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", tmp_path, "-c", PROGRAM]
    result = subprocess.run(command, cwd=ROOT / "sdk", capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
