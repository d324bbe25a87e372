"""scripts/layers.py, on small trees."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

# Each file, and what it includes.
SOUND = {
    "src/base/text.h": ["<string>"],
    "src/base/json.h": ["<nlohmann/json.hpp>"],
    "src/protocol/frame.h": ['"base/text.h"'],
    "src/model/traffic.h": ['"base/text.h"'],
    "src/behaviour/rules/rule.h": ['"model/traffic.h"'],
    "src/report/page.h": ['"model/traffic.h"'],
    "src/engine/image/layer.h": [],
    "src/engine/jail/jail.h": [],
    "src/engine/vmm/vmm.h": ['"engine/jail/jail.h"', '"engine/vmm/qemu/boards.h"'],
    "src/engine/vmm/qemu/boards.h": [],
    "src/engine/sandbox/lab.h": ['"engine/vmm/vmm.h"', '"model/traffic.h"'],
    "src/jobs/job.h": ['"engine/sandbox/lab.h"', '"report/page.h"'],
    "src/jobs/triage/report.h": ['"model/traffic.h"'],
    "src/jobs/triage/judge/result.h": ['"jobs/triage/report.h"'],
    "src/jobs/triage/job.h": ['"jobs/job.h"', '"jobs/triage/judge/result.h"'],
    "src/jobs/detonate/job.h": ['"jobs/job.h"', '"base/json.h"'],
    "src/server/http/url.h": [],
    "src/server/api/router.h": ['"server/http/url.h"', '"jobs/triage/job.h"', '"routes.inc"'],
    "guest/tracer/maps.h": [],
    "guest/agent/main.cc": ['"protocol/frame.h"', '"base/text.h"', '"guest/tracer/maps.h"'],
}
TABLE = """`src/prose` is not in the table.

| Folder | Holds |
|---|---|
| `src/base`, `src/protocol`, `src/model`, `src/behaviour`, `src/report` | Not `src/second_cell` |
| `src/engine/image`, `src/engine/jail`, `src/engine/vmm`, `src/engine/sandbox` | |
| `src/jobs`, `src/jobs/triage`, `src/jobs/triage/judge`, `src/jobs/detonate` | |
| `src/server/http`, `src/server/api` | |
"""


def append(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as opened:
        opened.write(text)


def problems(tree: Path) -> list[str]:
    command = [sys.executable, ROOT / "scripts/layers.py", tree]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (1 if result.stdout else 0, "")
    return result.stdout.splitlines()


@pytest.fixture
def tree(tmp_path: Path) -> Path:
    for name, headers in SOUND.items():
        append(tmp_path / name, "".join(f"#include {header}\n" for header in headers))
    append(tmp_path / "docs/architecture.md", TABLE)
    return tmp_path


def test_a_sound_tree_passes(tree: Path) -> None:
    assert problems(tree) == []


@pytest.mark.parametrize(
    ("file", "header", "reason"),
    [
        ("src/base/a.cc", '"model/traffic.h"', "must point down"),
        ("src/base/a.cc", "<model/traffic.h>", "must point down"),
        ("src/base/a.cc", '"../model/traffic.h"', "must point down"),
        ("src/jobs/a.cc", '"server/http/url.h"', "must point down"),
        ("src/server/http/a.cc", '"server/api/router.h"', "must point down"),
        ("src/engine/vmm/qemu/a.cc", '"engine/sandbox/lab.h"', "must point down"),
        ("src/engine/jail/a.cc", '"engine/image/layer.h"', "must point down"),
        ("src/report/a.cc", '"engine/jail/jail.h"', "must point down"),
        ("src/engine/sandbox/a.cc", '"report/page.h"', "must point down"),
        ("src/jobs/triage/a.cc", '"jobs/detonate/job.h"', "no job may use another"),
        ("src/jobs/a.cc", '"jobs/detonate/job.h"', "may not use one job"),
        ("guest/agent/a.c", '"model/traffic.h"', "only src/base and src/protocol"),
        ("src/engine/sandbox/a.cc", '"guest/tracer/maps.h"', "may not use guest code"),
        ("src/jobs/triage/judge/a.cc", "<nlohmann/json_fwd.hpp>", "neither JSON nor the engine"),
        ("src/jobs/triage/judge/a.cc", '"base/json.h"', "json.h -> nlohmann/json.hpp"),
        ("src/behaviour/rules/a.cc", '"base/json.h"', "json.h -> nlohmann/json.hpp"),
        ("src/jobs/triage/judge/deep/a.cc", '"jobs/job.h"', "job.h -> src/engine/sandbox/lab.h"),
    ],
)
def test_a_forbidden_include_is_named(tree: Path, file: str, header: str, reason: str) -> None:
    append(tree / file, f"#include {header}\n")
    [problem] = problems(tree)
    assert problem.startswith(f"{file}: ")
    assert reason in problem


def test_a_new_folder_needs_a_layer_and_a_row(tree: Path) -> None:
    append(tree / "src/engine/gpu/gpu.h", "")
    layer, row = problems(tree)
    assert "belongs to no layer of src/engine" in layer
    assert row.endswith("leaves out src/engine/gpu")


def test_a_row_needs_a_folder(tree: Path) -> None:
    append(tree / "docs/architecture.md", "| `src/gone` | |\n")
    [problem] = problems(tree)
    assert "src/gone, which is no folder" in problem


def test_a_cycle_in_the_sdk_is_named(tree: Path) -> None:
    append(tree / "sdk/blastcell/a.py", "from . import b\n")
    append(tree / "sdk/blastcell/b.py", "if TYPE_CHECKING:\n    from .a import A\n")
    [problem] = problems(tree)
    assert problem.endswith("a -> b -> a")
