"""The limits of a detonation, and runs of ten times the usual size that stay below them."""

import zipfile

import pytest

from tests.support.detonation import Detonator, files, signatures

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(scope="module", autouse=True)
def baked(blastcell, tmp_path_factory):
    """Once, before the state folder is copied for each test."""
    Detonator(blastcell, tmp_path_factory.mktemp("first"))("true")


@pytest.fixture
def detonate(lab, tmp_path):
    return Detonator(lab.cli, tmp_path)


def problems(report):
    assert (report["status"], report["verdict"] == "no_findings") == ("incomplete", False)
    return "\n".join(report["problems"])


def test_a_large_and_busy_sample_is_reported_whole(detonate):
    script = b"""#!/bin/bash
        mkdir many; for n in {1..500}; do (echo $n >many/$n); done
        for n in {1..100}; do echo -e "GET /$n HTTP/1.0\\r\\n\\r" >/dev/tcp/n$n.example/80; done
        seq 100000; exit\n"""
    report = detonate(script.ljust(256 << 20))
    assert (report["status"], report["sample"]["size"]) == ("complete", 256 << 20)
    assert len(report["processes"]) > 500 and len(report["network"]["http"]) == 100
    assert sum("stored" in file for file in report["files"]) >= 500
    assert report["run"]["stdout"].endswith("\n100000\n")


def test_processes(detonate):
    script = b"#!/bin/sh\nn=0; while [ $((n += 1)) -le 10100 ]; do (:); done"
    report = detonate(script, "--timeout", 1500)
    assert len(report["processes"]) == 10_000
    assert "past the caps" in problems(report)


def test_events_and_long_arguments(detonate):
    script = b"""import os
os.system("/bin/true " + "x" * 9000)
os.chdir("/dev/shm"); os.mkdir("0")
for number in range(205_000): os.rename(str(number), str(number + 1))"""
    report = detonate(script, "--timeout", 1500)
    assert "events were" in problems(report)
    assert 4000 < max(len(" ".join(process["argv"])) for process in report["processes"]) <= 4200


def test_changes_and_kept_content(detonate):
    script = b"""import os
os.mkdir("/tmp/many")
with open("/tmp/large", "wb") as file: file.write(b"x" * (65 << 20))
for number in range(20_100):
    file = os.open(f"/tmp/many/{number}", os.O_WRONLY | os.O_CREAT)
    if number % 8 == 0: os.write(file, b"%d" % number)
    os.close(file)"""
    report = detonate(script, "--timeout", 1500)
    assert "only the first 20000" in problems(report)
    assert "stored" not in files(report)["/tmp/large"]
    assert 1000 < len(list((detonate.out / "files").iterdir())) <= 2000 + 256


def test_an_archive_bomb(lab, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("zeros", bytes(257 << 20))
    report = lab.cli.json("detonate", tmp_path / "bomb")
    assert report["verdict"] == "inconclusive" and "over 256 MiB" in report["problems"][0]


def test_sigma_rules(detonate, tmp_path):
    def rule(detection, more=""):
        return (
            f"title: T\n{more}\nlogsource: {{category: process_creation}}\ndetection: {detection}"
        )

    def values(count):
        names = ", ".join([*(f"/tool{n}" for n in range(count - 1)), "/uname"])
        return rule(f"{{s: {{Image|endswith: [{names}]}}, condition: s}}")

    # A few bytes each stand for 400 KB.
    text, aliases = f"text: &a attack.t1{'x' * 400_000}", f"[{'*a, ' * 100_000}]"
    key = f"text: &a Image{'|i' * 200_000}"
    refused = {
        "size.yml": ("#" * ((1 << 20) + 1), "larger"),
        "values.yml": (values(10_001), "10000 values"),
        "words.yml": (rule("{s: [a], condition: s" + " or s" * 128 + "}"), "condition"),
        "depth.yml": ("[" * 1_000_000, ""),
        "conditions.yml": (rule(f"{{s: [a], condition: {aliases}}}", text), "aliases"),
        "tags.yml": (rule("{s: [a], condition: s}", f"{text}\ntags: {aliases}"), "aliases"),
        "keys.yml": (rule(f"{{s: [{'{*a : x}, ' * 9000}], condition: s}}", key), "10000 values"),
    }
    (rules := tmp_path / "rules").mkdir()
    (rules / "largest.yml").write_text("id: largest\n" + values(10_000))
    for name, (content, _) in refused.items():
        (rules / name).write_text(content)
    for number in range(2000):  # Sigma's own repository has some 200 for Linux.
        (rules / f"{number}.yml").write_text(values(5).replace("/uname", "/never"))

    report = detonate("uname; true", "--sigma", rules)
    assert signatures(report) == {"largest"}
    reasons = {entry["file"]: entry["reason"] for entry in report["sigma"]["unsupported"]}
    assert reasons.keys() == refused.keys()
    for name, (_, reason) in refused.items():
        assert reason in reasons[name], name
