"""A pytest plugin: runs GoogleTest programs as pytest tests, and prints the closing line."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BLASTCELL_TEST_BUILD", ROOT / "build"))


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


class GoogleTestFolder(pytest.File):
    """Stands for the CMakeLists.txt of a folder of GoogleTest sources."""

    def collect(self):
        folder = self.path.parent
        if folder.name == "engine":
            programs = [BUILD / "engine/engine_tests"]
        else:
            names = {source.parent.name for source in folder.glob("*/*.cc")}
            programs = [BUILD / "unit" / name for name in sorted(names)]
        for program in programs:
            suite = ""
            for line in subprocess.check_output([program, "--gtest_list_tests"]).splitlines():
                word = line.split()[0].decode()
                if line.startswith(b" "):
                    yield GoogleTest.from_parent(self, name=suite + word, program=program)
                else:
                    suite = word


def pytest_collect_file(file_path, parent):
    if file_path.name == "CMakeLists.txt" and file_path.parent.name in ("unit", "engine"):
        return GoogleTestFolder.from_parent(parent, path=file_path)
    return None


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        count = {key: len(reports) for key, reports in reporter.stats.items()}
        failed = count.get("failed", 0) + count.get("error", 0)
        print(
            f"{count.get('passed', 0)} passed, {failed} failed, {count.get('skipped', 0)} skipped"
        )
