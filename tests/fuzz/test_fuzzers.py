"""Runs each fuzzer for BLASTCELL_FUZZ_SECONDS, 30 by default."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support import BUILD

NAMES = sorted(f"{file.parent.name}_{file.stem}" for file in Path(__file__).parent.glob("*/*.cc"))


@pytest.mark.parametrize("name", NAMES)
def test_fuzzer_finds_nothing(name):
    corpus = BUILD / "sanitize/corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    seconds = os.environ.get("BLASTCELL_FUZZ_SECONDS", "30")
    result = subprocess.run(
        [BUILD / "sanitize/fuzzers" / name, f"-max_total_time={seconds}", "-timeout=60", corpus],
        cwd=corpus.parent,
        env=os.environ | {"BLASTCELL_FUZZ_SEEDS": str(corpus)},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    assert result.returncode == 0, result.stderr[-5000:]
    summary = re.search(r"#\d+\s+DONE +cov: (\d+).*", result.stderr)
    print(name, summary[0])
    assert int(summary[1]) > 100, "the fuzzer does not reach the code"
