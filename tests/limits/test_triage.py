"""A sweep of ten times the usual size, and a PoC that leaves more than is kept."""

import pytest

from tests.support.recipes import evidence, ranges, run_triage, triage, write_triage

pytestmark = pytest.mark.timeout(3600)


def test_sixty_versions(lab, tmp_path):
    file = write_triage(
        tmp_path,
        "(($(cat /version) / 10 % 2)) && touch /tmp/hit",
        versions=[str(number) for number in range(60)],
        target={"setup": "echo {version} >/version"},
        attempts=1,
        keep_hours=0,
    )
    report = run_triage(lab.cli, file, tmp_path / "out")
    assert ranges(report) == [("10", "20"), ("30", "40"), ("50", None)]


def test_output_and_collected_files(lab, tmp_path):
    script = """yes | head -c 50M
        mkdir /tmp/dumps; cd /tmp/dumps; truncate -s 129M 00-large
        for n in {10..40}; do echo $n >$n; done; touch /tmp/hit"""
    version = triage(lab.cli, tmp_path, script, collect=["/tmp/dumps"], attempts=1, timeout=900)
    [attempt] = version["evidence"]
    kept = evidence(tmp_path / "out", attempt)
    assert version["result"] == "reproduced"
    assert len(kept["output.log"]) < 2 << 20
    assert 0 < sum(name.startswith("collected") for name in kept) <= 20
    assert attempt["missing"]
