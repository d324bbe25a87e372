"""A pytest plugin: runs GoogleTest programs as pytest tests, and prints the closing line."""

import json
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BLASTCELL_TEST_BUILD", ROOT / "build"))
UNIT = ROOT / "tests/unit"
ENGINE = ROOT / "tests/engine"


class GoogleTest(pytest.Item):
    def __init__(self, *, program, **kwargs):
        super().__init__(**kwargs)
        self.program = program

    def runtest(self):
        command = [self.program, f"--gtest_filter={self.name}"]
        result = subprocess.run(command, capture_output=True, cwd=ROOT, check=False)
        output = (result.stdout + result.stderr).decode(errors="replace")
        if result.returncode != 0:
            pytest.fail(output, pytrace=False)
        if "[  SKIPPED ]" in output:
            pytest.skip(output.partition("Skipped\n")[2].partition("\n")[0])

    def reportinfo(self):
        return self.path, 0, self.name


@cache
def tests_of(program):
    """The name of each test, with the name of the file that defines it."""
    with tempfile.NamedTemporaryFile(suffix=".json") as listing:
        command = [program, "--gtest_list_tests", f"--gtest_output=json:{listing.name}"]
        subprocess.run(command, stdout=subprocess.DEVNULL, cwd=ROOT, check=True)
        suites = json.loads(Path(listing.name).read_text(errors="replace"))["testsuites"]
    return {
        f"{suite['name']}.{test['name']}": Path(test["file"]).name
        for suite in suites
        for test in suite["testsuite"]
    }


class GoogleTestFile(pytest.File):
    def collect(self):
        folder = self.path.parent
        program = BUILD / ("engine/engine_tests" if folder == ENGINE else f"unit/{folder.name}")
        for name, file in tests_of(program).items():
            if not (file.endswith(".cc") and (folder / file).exists()):
                raise self.CollectError(f"{name} would never run: define it in {folder}/*.cc")
            if file == self.path.name:
                yield GoogleTest.from_parent(self, name=name, program=program)


def pytest_collect_file(file_path, parent):
    folder = file_path.parent
    if file_path.suffix == ".cc" and (folder == ENGINE or folder.parent == UNIT):
        return GoogleTestFile.from_parent(parent, path=file_path)
    return None


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        count = {key: len(reports) for key, reports in reporter.stats.items()}
        failed = count.get("failed", 0) + count.get("error", 0)
        print(
            f"{count.get('passed', 0)} passed, {failed} failed, {count.get('skipped', 0)} skipped"
        )
