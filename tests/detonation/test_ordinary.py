"""The rate of false alarms on programs that nobody takes for malware."""

from collections import defaultdict

from tests.support.detonation import files, signatures
from tests.support.ordinary import detonate_ordinary_programs


def test_ordinary_programs_raise_no_alarm(blastcell, tmp_path):
    reports = detonate_ordinary_programs(blastcell, tmp_path)
    verdicts = defaultdict(dict)
    for name, report in reports.items():
        assert report["status"] == "complete", name
        verdicts[report["verdict"]][name] = (signatures(report), report["reasons"])
    passed = len(verdicts.pop("no_findings"))
    print(f"{len(reports)} programs: {passed} no_findings, and {dict(verdicts)}")
    assert verdicts["malicious"] == {}
    assert len(verdicts["suspicious"]) <= 2
    assert len(verdicts["inconclusive"]) <= 2


def test_starting_a_log_that_needs_root_wipes_none(detonate):
    report = detonate("date >/var/log/backup.log")
    assert (report["verdict"], signatures(report["first_run"])) == ("no_findings", set())
    assert "/var/log/backup.log" in files(report)
