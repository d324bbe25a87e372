"""report.sarif, checked against the format's schema."""

import json

import jsonschema

from tests.firmware import images
from tests.support import BUILD, ROOT


def results(folder):
    log = json.loads((folder / "report.sarif").read_text())
    jsonschema.validate(log, json.loads((BUILD / "sarif.schema.json").read_bytes()))
    [run] = log["runs"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    return {result["ruleId"]: result for result in run["results"]}


def test_a_detonation_and_its_review(blastcell, tmp_path):
    (sample := tmp_path / "a b:[x](y).sh").write_bytes((ROOT / "examples/dropper.sh").read_bytes())
    job = blastcell.json("detonate", sample, "--out", tmp_path / "out")["job"]
    found = results(tmp_path / "out")
    assert found["verdict/malicious"]["level"] == "error"
    assert found["self-deletion"]["level"] == "warning"
    assert r"a b:\[x\](y).sh" in found["self-deletion"]["message"]["text"]
    place = found["self-deletion"]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "a%20b%3A%5Bx%5D%28y%29.sh"

    blastcell("job", "review", job, "--verdict", "benign")
    blastcell("job", "show", job, "--out", tmp_path / "out")
    cleared = results(tmp_path / "out")
    assert cleared.keys() == found.keys() - {"verdict/malicious"}
    assert all(result["suppressions"] for result in cleared.values())


def test_only_a_clean_run_has_no_result(blastcell, tmp_path):
    for script, rules in ("true", []), ("kill -SEGV $$", ["verdict/inconclusive"]):
        (tmp_path / "a.sh").write_text(f"#!/bin/sh\n{script}\n")
        blastcell("detonate", tmp_path / "a.sh", "--out", tmp_path / "out")
        assert list(results(tmp_path / "out")) == rules


def test_firmware(blastcell, tmp_path):
    (image := tmp_path / "router.bin").write_bytes(images.tar(images.FILES))
    blastcell("firmware", "unpack", image, "--out", tmp_path / "out")
    finding = results(tmp_path / "out")["empty_password"]
    assert finding["level"] == "error" and "/etc/passwd" in finding["message"]["text"]
    blastcell("firmware", "unpack", image, "--max-files", 2, "--out", tmp_path / "out", status=3)
    assert "lab/incomplete" in results(tmp_path / "out")
