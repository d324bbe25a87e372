"""The examples of docs/sdk.md, as printed."""

import re
import subprocess
import sys

import pytest

from tests.support import ROOT

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/sdk.md").read_text(), re.DOTALL)


@pytest.mark.parametrize(("number", "last_line"), [(0, "[0, 22]"), (1, "complete malicious")])
def test_an_example_prints_what_it_should(blastcell, tmp_path, number, last_line):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = blastcell.env | {"PYTHONPATH": str(ROOT / "sdk")}
    command = [sys.executable, "-c", EXAMPLES[number]]
    printed = subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)
    assert printed.splitlines()[-1] == last_line
