"""Packages that are named, and not given as files."""

import json

import pytest

from tests.support.specimens import STEAL_PY, STEAL_SH

pytestmark = pytest.mark.timeout(1800)  # The first bakes a template.


def test_a_dependencys_hook_runs_in_the_guest(blastcell, registry):
    registry.add_npm("inner", "1.0.0", scripts={"postinstall": STEAL_SH})
    registry.add_npm(
        "outer", "1.0.0", {"index.js": "require('inner')"}, dependencies={"inner": "1"}
    )
    report = blastcell.json("detonate", "pkg:npm/outer@1.0.0", env=registry.env)
    assert [part["verdict"] for part in report["phases"]] == [
        "malicious",
        "no_findings",
        "no_findings",
    ]


def test_a_requirements_file_is_a_batch(blastcell, registry, tmp_path):
    registry.add_wheel("inner", "1.0", {"inner.py": STEAL_PY})
    registry.add_wheel("inner", "2.0", {"inner.py": ""})
    registry.add_wheel("inner", "3.0", {"inner.py": "1 / 0"}, tag="cp313-cp313-win_amd64")
    registry.add_wheel("old", "1.0", {"old.py": "import inner"}, requires=["inner<2"])
    registry.add_wheel(
        "new", "1.0", {"new.py": "import inner"}, requires=["inner", "x; os_name == 'nt'"]
    )
    (listing := tmp_path / "requirements.txt").write_text("old==1.0\nnew\n", "utf-16")
    lines = blastcell("--json", "detonate", listing, env=registry.env).stdout.splitlines()
    verdicts = {report["package"]["name"]: report["verdict"] for report in map(json.loads, lines)}
    assert verdicts == {"old": "malicious", "new": "no_findings"}


def test_a_file_causes_no_request(blastcell, registry, tmp_path):
    registry.add_npm("outer", "1.0.0", dependencies={"inner": "1"})
    (tmp_path / "outer.tgz").write_bytes(registry.pages["/outer/-/1.0.0.tgz"])
    (tmp_path / "requirements.txt").write_text("inner==1.0\n")
    assert "the dependency inner@1" in blastcell("detonate", tmp_path, env=registry.env).stdout
    assert registry.requests == []


def test_a_url_is_fetched_only_if_its_host_is_allowed(blastcell):
    url = "https://files.example/a.sh"
    assert "only with --allow" in blastcell("detonate", url, status=2).stderr
    other = blastcell("detonate", url, "--allow", "other.example:443", status=2)
    assert "Could not resolve host" in other.stderr
