import pytest

from tests.support import ROOT
from tests.support.detonation import signatures

RULES = (ROOT / "src/behaviour/signatures").glob("*.yml")


@pytest.mark.parametrize(
    "name", sorted(r.stem for r in RULES if "level: hidden" not in r.read_text())
)
def test_each_signature_has_a_specimen_that_fires_it(detonate, name):
    report = detonate((ROOT / f"examples/specimens/{name}.sh").read_bytes(), "--user", "root")
    assert name in signatures(report)
    assert all(signature["attack"] for signature in report["signatures"])
