"""From a package's name to a note, a patch and a rerun."""

import json

import pytest
from blastcell import triage as submit_triage

from tests.support.recipes import results, run_triage, write
from tests.support.registry import Registry

SOURCE = "import inner\n\n\ndef attr(name):\n    return name\n"
FIXED = SOURCE.replace("return name", 'return name.replace(" ", "")')
CHECK = 'import toy\nprint("VULNERABLE" if " " in toy.attr("a b") else "not vulnerable")\n'


def diff(added):
    return (
        "--- a/CHANGES.rst\n+++ b/CHANGES.rst\n@@ -1 +1 @@\n-a\n+b\n"
        "--- a/src/toy/__init__.py\n+++ b/src/toy/__init__.py\n"
        f"@@ -4,2 +4,2 @@\n def attr(name):\n-    return name\n+    {added}\n"
    )


@pytest.fixture(scope="module")
def index():
    with Registry() as server:
        for version, day in (("1.0", "2019-01-01"), ("2.0", "2021-01-01"), ("3.0", "2023-01-01")):
            server.add_wheel("inner", version, {"inner.py": f"VERSION = {version}"}, day=day)
        for version, source, day in (("1.0", SOURCE, "2020-01-01"), ("1.1", FIXED, "2022-01-01")):
            server.add_wheel(
                "toy", version, {"toy/__init__.py": source}, day=day, requires=["inner"]
            )
        server.add_wheel("helper", "1.0", {"helper.py": "import toy"}, requires=["toy"])
        yield server


@pytest.fixture
def file(tmp_path):
    def make(poc=CHECK, **keys):
        (tmp_path / "poc.py").write_text(poc)
        usual = {
            "id": "T",
            "purl": "pkg:pypi/toy",
            "versions": ["1.0"],
            "poc": "poc.py",
            "attempts": 1,
        }
        usual |= {"command": "python3 {poc}", "oracle": {"output": "VULNERABLE"}, "trace": False}
        return write(tmp_path / "t.toml", **usual | keys)

    return make


def test_from_a_poc_to_a_note_and_a_rerun(blastcell, index, tmp_path):
    (tmp_path / "poc.py").write_text(CHECK)
    blastcell("triage", "init", "poc.py", "--purl", "pkg:pypi/toy", cwd=tmp_path, env=index.env)
    out = tmp_path / "out"
    report = run_triage(blastcell, tmp_path / "triage.toml", out, "--attempts", 1, env=index.env)
    assert results(report) == {"1.0": "reproduced", "1.1": "not_reproduced"}
    assert [each["origin"]["dependencies"] for each in report["versions"]] == [
        ["inner@1.0"],
        ["inner@2.0"],
    ]
    note = (out / "note.md").read_text()
    for part in (
        "command: `python3 /opt/poc/poc.py`",
        "matched: `VULNERABLE`",
        "pkg:pypi/toy@1.0 of 2020-01-01",
    ):
        assert part in note

    (tmp_path / "poc.py").unlink()
    again = run_triage(blastcell, out / "inputs/triage.toml", tmp_path / "again", "--attempts", 1)
    assert results(again) == results(report)
    assert report["job"] in [each["job"] for each in again["earlier"] if each["same_poc"]]
    blastcell("job", "rm", report["job"])
    assert blastcell.json("replay", out)["replay"]["same"]


def test_what_the_poc_requires_does_not_replace_the_target(blastcell, index, file, tmp_path):
    triage = file("import helper, inner\nassert inner.VERSION == 1\n" + CHECK, requires=["helper"])
    assert results(run_triage(blastcell, triage, tmp_path / "out", env=index.env)) == {
        "1.0": "reproduced"
    }


def test_a_poc_that_only_prints_the_words(client, index, file, monkeypatch, blastcell):
    for name, value in (blastcell.env | index.env).items():
        monkeypatch.setenv(name, value)
    poc = "try:\n    import toy\nexcept ImportError:\n    pass\nprint('VULNERABLE')"
    [version] = submit_triage(file(poc), client=client).wait()["versions"]
    assert "with the target absent" in version["cause"]


@pytest.mark.parametrize(
    ("added", "result", "healthy"),
    [
        ('return name.replace(" ", "")', "fixes", True),
        ("return name.strip()", "still_reproduces", True),
        ('return ""', "breaks_target", False),
        ('return nmae if " " in name else name', "inconclusive", True),
    ],
)
def test_a_patch(blastcell, index, file, tmp_path, added, result, healthy):
    (tmp_path / "fix.diff").write_text(diff(added), newline="\r\n")
    triage = file(health="python3 -c 'import toy; assert toy.attr(\"a\")'")
    options = ["--patch", tmp_path / "fix.diff", "--fail-on", "not_fixed"]
    report = run_triage(
        blastcell, triage, tmp_path / "out", *options, env=index.env, status=int(result != "fixes")
    )
    assert (report["patch"]["result"], report["patch"]["healthy"]) == (result, healthy)
    assert "patch" not in json.dumps(json.loads((tmp_path / "out/osv.json").read_text()))


def test_a_patch_that_does_not_apply(blastcell, index, file, tmp_path):
    (tmp_path / "fix.diff").write_text(
        diff("pass").replace("-    return name", "-    return other")
    )
    report = run_triage(
        blastcell, file(), tmp_path / "out", "--patch", tmp_path / "fix.diff", env=index.env
    )
    assert report["patch"]["result"] == "inconclusive"
    assert "does not apply" in report["patch"]["summary"]
