"""The slow suite `triage` has the other oracles, real software, bisection and resuming."""

import hashlib
import json
import subprocess

import pytest

from tests.support.recipes import EXAMPLES, evidence, ranges, results, run_triage, triage

COMEBACK = EXAMPLES / "triage/comeback"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("comeback") / "out"


@pytest.fixture(scope="module")
def sweep(blastcell, out):
    return run_triage(blastcell, COMEBACK / "triage.toml", out, "--attempts", 2)


def test_a_bug_that_comes_back_has_two_ranges(sweep):
    assert (sweep["status"], sweep["problems"]) == ("complete", [])
    assert list(results(sweep).values()) == ["reproduced", "not_reproduced"] * 2
    assert ranges(sweep) == [("1.0", "1.1"), ("2.0", "2.1")]
    assert "at or before 1.0" in sweep["ranges"][0]["summary"]
    hit, clean = sweep["versions"][:2]
    assert (hit["hits"], hit["attempts"], hit["target_absent"]) == (2, 2, "no_hit")
    assert hit["reported_version"] == "greet 1.0"
    assert clean["interval95"] == [0, pytest.approx(1 - 0.025**0.5, abs=1e-5)]
    assert clean["conditions"][0] == "2 vCPUs"
    assert any("greet" in " ".join(each["argv"]) for each in sweep["behaviour"]["processes"])


def test_the_job_is_listed_and_found_by_its_results(blastcell, sweep):
    found = {job["id"]: job for job in blastcell.json("job", "ls", "--search", "reproduced")}
    assert found[sweep["job"]]["outcomes"] == {"reproduced": 2, "not_reproduced": 2}
    assert "complete: 2 not_reproduced, 2 reproduced" in blastcell("job", "ls").stdout


def test_the_evidence_matches_its_manifest(sweep, out):
    subprocess.run(["sha256sum", "--quiet", "-c", "manifest.sha256"], cwd=out, check=True)
    assert sweep["poc"]["sha256"] == hashlib.sha256((COMEBACK / "poc.sh").read_bytes()).hexdigest()
    hits = sweep["versions"][0]["evidence"]
    assert len(hits) == 2
    for attempt in hits:
        files = evidence(out, attempt)
        assert b"] out hello you" in files["output.log"]
        assert {"dmesg.log", "capture.pcap", "loopback.pcap", "egress.ndjson"} <= set(files)
    assert "reproduced in 2 of 2 attempts from a clean" in (out / "note.md").read_text()
    assert "<svg" in (out / "report.html").read_text()


def test_no_hit_never_becomes_not_affected(sweep, out):
    statements = json.loads((out / "openvex.json").read_text())["statements"]
    assert [each["status"] for each in statements] == ["affected", "under_investigation"] * 2
    [affected] = json.loads((out / "osv.json").read_text())["affected"]
    assert [each["events"] for each in affected["ranges"]] == [
        [{"introduced": "0"}, {"fixed": "1.1"}],
        [{"introduced": "2.0"}, {"fixed": "2.1"}],
    ]


def test_the_first_hit_is_kept_and_labelled(blastcell, sweep):
    kept = sweep["versions"][0]["kept_snapshot"]
    [snapshot] = [each for each in blastcell.json("snapshot", "ls") if each["id"] == kept]
    wanted = {"report": "GREET-1", "version": "1.0", "poc_sha256": sweep["poc"]["sha256"]}
    assert snapshot["metadata"].items() >= wanted.items()
    sandbox = blastcell.line("sandbox", "create", "--snapshot", kept)
    assert blastcell.line("sandbox", "exec", sandbox, "--", "stat", "-c%U", "/tmp/hit") == "user"
    blastcell("sandbox", "rm", sandbox)


def test_a_replay_after_gc_runs_on_the_same_generation(blastcell, tmp_path):
    script = "[ $UID = 1000 ] && echo >/tmp/hit"
    first = triage(blastcell, tmp_path, script, attempts=1)
    blastcell("gc")
    again = blastcell.json("replay", tmp_path / "out/report.json", "--fail-on", "differs")
    assert again["replay"]["same"]
    assert again["versions"][0]["environment"]["generation"] == first["environment"]["generation"]


@pytest.mark.parametrize(
    ("script", "keys", "cause"),
    [
        ("true", {"oracle": {"file": "/etc/passwd"}}, "fires in the control run"),
        ("true", {"health": "exit 3"}, "the health check ended with status 3"),
        ("ruby x.rb; true", {}, "could not start: /opt/poc/poc.sh: line 1: ruby: command not"),
        ("echo >/tmp/hit", {"target": {"copy": {"poc.sh": "/opt/target"}}}, "target absent"),
        (
            "python3 -Sc 'open(\"/x\")'",
            {"attempts": 1},
            "code, or on loading it: FileNotFoundError",
        ),
        ("sleep 1000", {"timeout": 1, "attempts": 1}, "no hit, but 1 timed out"),
    ],
)
def test_a_doubtful_run_is_inconclusive(blastcell, tmp_path, script, keys, cause):
    version = triage(blastcell, tmp_path, script, **keys)
    assert version["result"] == "inconclusive"
    assert cause in version["cause"]


def test_init_writes_a_file_and_never_overwrites(blastcell, tmp_path):
    blastcell("triage", "init", cwd=tmp_path)
    assert "exists" in blastcell("triage", "init", cwd=tmp_path, status=2).stderr
    missing = blastcell("triage", "triage.toml", cwd=tmp_path, status=2).stderr
    assert "triage.toml:6: poc: poc.py does not exist" in missing
