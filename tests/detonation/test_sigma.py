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
