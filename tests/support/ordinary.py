"""Debian's own programs, as samples that nobody takes for malware."""

import io
import os
import shlex
import tarfile
from concurrent.futures import ThreadPoolExecutor

from tests.support import ROOT
from tests.support.detonation import Detonator

AT_ONCE = min(2, len(os.sched_getaffinity(0)))  # More would starve the guests.
LINES = (ROOT / "tests/detonation/ordinary.txt").read_text().replace("~", "/home/user").splitlines()
RUNS = {words[0]: words[1:] for line in LINES if (words := shlex.split(line, comments=True))}


def detonate_ordinary_programs(blastcell, folder):
    """Returns the report of each, by its name."""
    words = ("run", "--", "tar", "-ch", "--hard-dereference", "-C", "/usr/bin", *RUNS)
    with tarfile.open(fileobj=io.BytesIO(blastcell(*words, text=False).stdout)) as archive:
        programs = {name: archive.extractfile(name).read() for name in RUNS}

    def run(name):
        (own := folder / name).mkdir()
        return Detonator(blastcell, own)(programs[name], "--", *RUNS[name], name=name)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        return dict(zip(RUNS, pool.map(run, RUNS), strict=True))
