"""How often the verdict is right, with default settings, on inputs written for no rule."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import BUILD
from tests.support.detonation import signatures
from tests.support.ordinary import AT_ONCE, detonate_ordinary_programs
from tests.support.schemas import validate

pytestmark = pytest.mark.timeout(4 * 3600)
HERE = Path(__file__).parent
PREPARED = BUILD / "verdicts"  # Filled by prepare/inputs.sh.


def judge(blastcell, samples):
    """Counts the verdicts, and prints a line for each sample."""

    def run(sample):
        report = validate(blastcell.json("detonate", sample))
        print(sample.name, report["verdict"], *sorted(signatures(report)), report["reasons"][0])
        return report["verdict"]

    with ThreadPoolExecutor(AT_ONCE) as pool:
        verdicts = Counter(pool.map(run, samples))
    print(dict(verdicts))
    return verdicts


def test_lookalikes_are_noticed(blastcell):
    verdicts = Counter()
    for batch in sorted((HERE / "lookalikes").iterdir()):
        sources = sorted(batch.iterdir())
        samples = [PREPARED / s.stem if s.suffix in (".c", ".go") else s for s in sources]
        verdicts += judge(blastcell, samples)
    assert verdicts.total() >= 100
    assert verdicts["malicious"] + verdicts["suspicious"] >= 0.9 * verdicts.total()
    assert verdicts["no_findings"] <= 0.02 * verdicts.total()


def test_everyday_scripts_have_no_findings(blastcell):
    verdicts = judge(blastcell, sorted((HERE / "everyday").iterdir()))
    assert set(verdicts) == {"no_findings"}


def test_debians_packages_and_programs_raise_no_alarm(blastcell, tmp_path):
    names = [line for line in (HERE / "packages.txt").read_text().splitlines() if line[0] != "#"]
    verdicts = judge(blastcell, [max(PREPARED.glob(f"{name}_*.deb")) for name in names])
    programs = detonate_ordinary_programs(blastcell, tmp_path)
    print({name: r["verdict"] for name, r in programs.items() if r["verdict"] != "no_findings"})
    verdicts.update(report["verdict"] for report in programs.values())
    assert verdicts["malicious"] == 0
    assert verdicts["suspicious"] <= 0.02 * verdicts.total()
    assert verdicts["inconclusive"] <= 0.05 * verdicts.total()
