"""scripts/lanes, with commands that stand for suites."""

import subprocess
from pathlib import Path

from tests.support import ROOT


def run(folder: Path, one: str, two: str) -> tuple[int, list[str]]:
    script = f"""
        set -euo pipefail
        source '{ROOT}/scripts/lanes'
        suite() {{ echo "$1 passed, $2 failed, $3 skipped"; (($2 == 0)); }}
        one() {{ {one}; }}
        two() {{ {two}; }}
        together one two
        total
    """
    result = subprocess.run(
        ["bash", "-c", script], cwd=folder, capture_output=True, text=True, timeout=60, check=False
    )
    assert result.stderr == ""
    return result.returncode, result.stdout.splitlines()


def test_the_last_line_adds_up_every_part(tmp_path: Path) -> None:
    status, lines = run(tmp_path, "part a suite 3 0 1; part b true", "part c suite 40 0 2")
    assert (status, lines[-1]) == (0, "43 passed, 0 failed, 3 skipped")
    assert "[c] 40 passed, 0 failed, 2 skipped" in lines


def test_lanes_run_at_once(tmp_path: Path) -> None:
    meet = "sh -c 'touch {}; until [ -f {} ]; do sleep 0.01; done'"
    status, _ = run(tmp_path, f"part a {meet.format('a', 'b')}", f"part b {meet.format('b', 'a')}")
    assert status == 0


def test_a_failed_test_fails_the_run_and_its_lane_goes_on(tmp_path: Path) -> None:
    status, lines = run(tmp_path, "part a suite 1 2 0; part b suite 5 0 0", "part c suite 1 0 0")
    assert (status, lines[-1]) == (1, "7 passed, 2 failed, 0 skipped")


def test_a_part_that_fails_without_a_count_is_one_failure(tmp_path: Path) -> None:
    status, lines = run(tmp_path, "lint() { false; true; }; part lint lint", "part c suite 1 0 0")
    assert (status, lines[-1]) == (1, "1 passed, 1 failed, 0 skipped")
    assert any(line.startswith("[lint] FAILED") for line in lines)


def test_a_lane_that_breaks_off_is_a_failure(tmp_path: Path) -> None:
    status, lines = run(tmp_path, "false; part a suite 1 0 0", "part c suite 1 0 0")
    assert (status, lines[-1]) == (1, "1 passed, 1 failed, 0 skipped")
