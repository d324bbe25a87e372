"""tests/tally.py, with a script that stands for a GoogleTest program."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT

SOURCE = "tests/unit/base/base_test.cc"
PROGRAM = """#!/bin/sh
case $1 in
  --gtest_list_tests) cp "$0.json" "${2#*json:}" ;;
  --gtest_filter=Text.Fails) exit 1 ;;
esac
"""


@pytest.fixture
def run(tmp_path):
    def run(path, **files):
        (program := tmp_path / "unit/base").parent.mkdir()
        program.write_text(PROGRAM)
        program.chmod(0o755)
        tests = [{"name": name, "file": f"../{file}"} for name, file in files.items()]
        listing = {"testsuites": [{"name": "Text", "testsuite": tests}]}
        program.with_suffix(".json").write_text(json.dumps(listing))
        command = [sys.executable, "-m", "pytest", "-p", "tests.tally", "--noconftest", path]
        environment = os.environ | {"BLASTCELL_TEST_BUILD": str(tmp_path)}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("path", "closing_line"),
    [
        ("tests/unit/base", "2 passed, 1 failed, 0 skipped"),
        (SOURCE, "1 passed, 1 failed, 0 skipped"),
        (f"{SOURCE}::Text.Passes", "1 passed, 0 failed, 0 skipped"),
    ],
)
def test_a_folder_a_file_or_one_test_is_run(run, path, closing_line):
    result = run(path, Passes=SOURCE, Fails=SOURCE, Other="tests/unit/base/guarded_test.cc")
    assert result.stdout.splitlines()[-1] == closing_line


def test_a_test_that_no_file_would_run_is_an_error(run):
    result = run(SOURCE, Passes=SOURCE, Hidden="tests/unit/support.h")
    assert result.returncode != 0 and "Text.Hidden would never run" in result.stdout
