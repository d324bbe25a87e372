import json
import os
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tests.support.recipes import EXAMPLES, evidence, ranges, results, run_triage

RELEASES = ["3.0.3", "3.1.2", "3.1.3", "3.1.4", "3.1.5", "3.1.6"]
TOY = EXAMPLES / "triage/toy"


@pytest.mark.parametrize(
    ("cve", "fixed"), [("CVE-2024-22195", "3.1.3"), ("CVE-2024-34064", "3.1.4")]
)
def test_jinja2_matches_the_advisory(blastcell, tmp_path, cve, fixed):
    report = run_triage(blastcell, EXAMPLES / f"triage/jinja2/{cve}.toml", tmp_path / "out")
    assert results(report) == {
        each: "reproduced" if each < fixed else "not_reproduced" for each in RELEASES
    }
    assert [each["reported_version"] for each in report["versions"]] == RELEASES
    assert ranges(report) == [("3.0.3", fixed)]
    [affected] = json.loads((tmp_path / "out/osv.json").read_text())["affected"]
    assert affected["package"] == {"ecosystem": "PyPI", "name": "jinja2", "purl": "pkg:pypi/jinja2"}


def test_the_drafts_pass_the_published_schemas(blastcell, tmp_path):
    folder = os.environ.get("BLASTCELL_ADVISORY_SCHEMAS")
    if not folder:
        pytest.skip("BLASTCELL_ADVISORY_SCHEMAS names no folder with osv.json and openvex.json")
    for file in ("jinja2/CVE-2024-22195.toml", "comeback/triage.toml"):
        out = tmp_path / Path(file).parent
        run_triage(blastcell, EXAMPLES / "triage" / file, out, "--attempts", 1)
        for name in ("osv.json", "openvex.json"):
            schema = json.loads(Path(folder, name).read_text())
            Draft202012Validator(schema).validate(json.loads((out / name).read_text()))


def test_a_crash_that_comes_back(blastcell, tmp_path):
    report = run_triage(blastcell, TOY / "crash.toml", tmp_path / "out", "--attempts", 2)
    assert ranges(report) == [("1.0", "1.1"), ("2.0", "2.1")]
    crashed, clean = report["versions"][:2]
    assert [each["frames"] for each in crashed["crashes"]] == [["parse_name", "serve"]]
    assert clean["series"]["restarted"]["attempts"] == 2
    kept = [evidence(tmp_path / "out", each) for each in crashed["evidence"]]
    assert [files["core"][:4] for files in kept if "core" in files] == [b"\x7fELF"]
    assert all(b"NAME\n" in files["loopback.pcap"] for files in kept)
    assert all(b"parse_name" in files["backtrace.txt"] for files in kept)


def test_a_race_gets_a_rate(blastcell, tmp_path):
    report = run_triage(blastcell, TOY / "race.toml", tmp_path / "out")
    assert results(report) == {"1.1": "reproduced", "2.0": "not_reproduced"}
    racy = report["versions"][0]
    low, high = racy["interval95"]
    assert 0 < low < racy["hits"] / 30 <= high


def test_a_callback_from_a_second_vm(blastcell, tmp_path):
    report = run_triage(blastcell, TOY / "callback.toml", tmp_path / "out")
    assert results(report) == {"1.1": "reproduced", "2.0": "not_reproduced"}
    assert {each["name"] for each in report["versions"][0]["network"]["dns"]} == {
        "listener.example"
    }
    assert [each["to"] for each in report["poc"]["edits"]] == ["listener.example"]
    assert "+echo NOTIFY listener.example >&3" in (tmp_path / "out/poc.diff").read_text()
