"""Published advisories, on the real releases that prepare/downloads.sh has fetched."""

import json
import os
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tests.support.recipes import EXAMPLES, ranges, results, run_triage

pytestmark = pytest.mark.timeout(1800)


@pytest.mark.parametrize(
    ("file", "ecosystem", "affected", "fixed"),
    [
        ("jinja2/CVE-2024-22195", "PyPI", "3.0.3 3.1.0 3.1.1 3.1.2", "3.1.3 3.1.4 3.1.5 3.1.6"),
        ("jinja2/CVE-2024-34064", "PyPI", "3.0.3 3.1.0 3.1.1 3.1.2 3.1.3", "3.1.4 3.1.5 3.1.6"),
        ("werkzeug/CVE-2023-23934", "PyPI", "2.2.1 2.2.2", "2.2.3 2.3.0"),
        ("minimist/CVE-2021-44906", "npm", "0.2.3 1.2.4 1.2.5", "0.2.4 1.2.6 1.2.7 1.2.8"),
        ("commons-io/CVE-2021-29425", "Maven", "2.5 2.6", "2.7 2.8.0"),
        ("x-text/CVE-2022-32149", "Go", "v0.3.6 v0.3.7", "v0.3.8 v0.4.0"),
    ],
)
def test_a_sweep_matches_the_advisory(blastcell, tmp_path, file, ecosystem, affected, fixed):
    file = EXAMPLES / f"triage/{file}.toml"
    assert len(file.read_text().splitlines()) <= 10
    report = run_triage(blastcell, file, tmp_path / "out", "--attempts", 1)
    assert results(report) == dict.fromkeys(affected.split(), "reproduced") | dict.fromkeys(
        fixed.split(), "not_reproduced"
    )
    assert ranges(report)[0] == (affected.split()[0], fixed.split()[0])
    [drafted] = json.loads((tmp_path / "out/osv.json").read_text())["affected"]
    assert drafted["package"]["ecosystem"] == ecosystem
    assert drafted["versions"] == affected.replace("v", "").split()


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
