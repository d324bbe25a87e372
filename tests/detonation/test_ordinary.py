"""The rate of false alarms on programs that nobody takes for malware."""

import io
import shlex
import tarfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.detonation import Detonator, signatures

LINES = Path(__file__).with_name("ordinary.txt").read_text().replace("~", "/home/user").splitlines()
RUNS = {words[0]: words[1:] for line in LINES if (words := shlex.split(line, comments=True))}


def test_ordinary_programs_raise_no_alarm(blastcell, tmp_path):
    words = ("run", "--", "tar", "-ch", "--hard-dereference", "-C", "/usr/bin", *RUNS)
    with tarfile.open(fileobj=io.BytesIO(blastcell(*words, text=False).stdout)) as archive:
        programs = {name: archive.extractfile(name).read() for name in RUNS}

    def run(name):
        (folder := tmp_path / name).mkdir()
        return Detonator(blastcell, folder)(programs[name], "--", *RUNS[name], name=name)

    verdicts = defaultdict(dict)
    with ThreadPoolExecutor(2) as pool:
        for name, report in zip(RUNS, pool.map(run, RUNS), strict=True):
            assert report["status"] == "complete", name
            verdicts[report["verdict"]][name] = (signatures(report), report["reasons"])
    passed = len(verdicts.pop("no_findings"))
    print(f"{len(RUNS)} programs: {passed} no_findings, and {dict(verdicts)}")
    assert verdicts["malicious"] == {}
    assert len(verdicts["suspicious"]) <= 2
    assert passed >= 100
