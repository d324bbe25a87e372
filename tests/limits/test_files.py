"""The limits of what users hand in: template, triage and profile files, rules and samples."""

import os

import pytest

from tests.support.recipes import write, write_triage

pytestmark = pytest.mark.timeout(600)


def sparse(file, size):
    file.write_text("#!/bin/sh\n")
    os.truncate(file, size)
    return file


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"setup": "x" * (256 << 10)}, "256"),
        ({"setup": "." * 4001}, "4000 dots"),
        ({"setup": ["true"] * 101}, "at most 100 copies and commands"),
        ({"cpus": 33}, "1 to 32"),
        ({"memory": "65 GiB"}, "256 to 65536"),
        ({"disk": "257 GiB"}, "to 262144"),
        ({"uptime": 90 * 86400 + 1}, "to 7776000"),
        ({"warmup": ["x"] * 2001}, "2000 entries"),
        ({"k" * 120_000: [[1] * 2000] * 20}, "unknown key"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_template_file(refusal, tmp_path, keys, expected):
    assert expected in refusal("template", "build", write(tmp_path / "t.toml", name="t", **keys))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"versions": [str(n) for n in range(201)]}, "1 to 200"),
        ({"attempts": 10_001}, "1 to 10000"),
        ({"poc": "large"}, "256"),
        # The most that the file can ask the reader to hold, with a mistake that is found last.
        (
            {
                "versions": [f"{n:064}" for n in range(200)],
                "target": {"warmup": ["{version}" * 13] * 2000, "copy": {"missing": "/"}},
            },
            "missing",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_triage_file(refusal, tmp_path, keys, expected):
    sparse(tmp_path / "large", (256 << 20) + 1)
    assert expected in refusal("triage", write_triage(tmp_path, "true", **keys))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(lambda: "#" * ((12 << 20) + 1), "12", id="too-large"),
        pytest.param(lambda: "[[port]]\nport = 1\nrefuse = true\n" * 257, "256", id="rules"),
        pytest.param(lambda: "dns = [" + "{}," * 4_000_000 + "]", "100000", id="tables"),
        pytest.param(lambda: "[[dns]]\n" * 1_500_000, "100000", id="headings"),
        pytest.param(lambda: "a" + ".a" * 6_000_000 + "=1", "8 parts", id="parts"),
        pytest.param(lambda: "a = " + "[" * 90_000, "nest", id="depth"),
    ],
)
def test_a_network_profile(bare, refusal, tmp_path, text, expected):
    (file := tmp_path / "profile.toml").write_text(text())
    assert expected in refusal("sandbox", "create", "--net-profile", file)
    request = {"kind": "detonation", "options": {"net_profile": text()}}
    assert expected in bare.call("POST", "/v1/jobs", request).json["error"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--timeout", 3601], "3600"),
        (["--keep", 86401], "86400"),
        (["--", "x" * (64 << 10)], "too long"),
        ([f"--allow=h{n}.example:1" for n in range(65)], "64"),
        ([f"--branch=b{n}:network=none" for n in range(9)], "8 branches"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_options_of_a_detonation(refusal, tmp_path, words, expected):
    assert expected in refusal("detonate", sparse(tmp_path / "sample", 10), *words)


def test_a_poc_that_its_replacements_enlarge(refusal, tmp_path):
    (tmp_path / "kit").mkdir()
    for number in range(20):
        (tmp_path / "kit" / str(number)).write_text("a" * 200_000)
    file = write_triage(tmp_path, "true", poc="kit", replace={"a": "b" * 1000})
    assert "too large" in refusal("triage", file)


def test_a_batch(refusal, tmp_path):
    (batch := tmp_path / "batch").mkdir()
    for number in range(100_001):
        (batch / str(number)).touch()
    assert "over 100000 samples" in refusal("detonate", batch)
