import os
from pathlib import Path

import pytest

from tests.support import ROOT

RULES = Path(os.environ.get("BLASTCELL_TEST_SIGMA", ROOT.parent / "shared/sigma"))


@pytest.mark.skipif(not RULES.is_dir(), reason="BLASTCELL_TEST_SIGMA names no SigmaHQ rules")
def test_the_linux_rules_of_sigmahq_load_unchanged(detonate):
    report = detonate("echo aGkK | base64 -d; true", "--sigma", RULES)
    assert report["sigma"] == {"loaded": len(list(RULES.rglob("*.yml"))), "unsupported": []}
    matched = {match["id"]: match for match in report["signatures"]}
    assert matched["e2072cab-8c9a-459b-b63c-40ae79e27031"]["author"]


def test_a_script_is_no_image_and_unusable_rules_make_one_note(detonate, tmp_path):
    (rules := tmp_path / "rules").mkdir()
    rule = "id: {}\nlevel: high\nlogsource: {{{}}}\ndetection: {{s: {{{}}}, condition: s}}\n"
    for name, source, fields in [
        ("from-tmp", "category: process_creation", "Image|startswith: /tmp/"),
        ("audited", "service: auditd", "type: EXECVE, a0: uname, a1: -r"),
        *((f"windows-{n}", "product: windows", "Image: x") for n in range(50)),
    ]:
        (rules / f"{name}.yml").write_text(rule.format(name, source, fields))
    script = "printf '#!/bin/sh\\nuname -r' >/tmp/configure; chmod +x /tmp/*ure; /tmp/configure"
    report = detonate(script, "--sigma", rules)
    assert [s["id"] for s in report["signatures"] if s["source"] == "sigma"] == ["audited"]
    assert len(report["sigma"]["unsupported"]) == 50
    assert len([note for note in report["notes"] if "Sigma" in note]) == 1
