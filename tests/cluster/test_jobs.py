"""The queue, and jobs that spread."""

import json
import subprocess

from blastcell import Job

from tests.firmware import router
from tests.support import ROOT
from tests.support.recipes import EXAMPLES, results, run_triage


def test_a_detonation_has_the_same_report_and_can_be_replayed(cluster, tmp_path, check_schema):
    out = tmp_path / "out"
    cluster.cli("detonate", ROOT / "examples/dropper.sh", "--out", out)
    report = check_schema(json.loads((out / "report.json").read_text()))
    assert (report["status"], report["verdict"]) == ("complete", "malicious")
    assert any(file.get("sha256") for file in report["files"])
    assert "report.html" in Job.get(report["job"], client=cluster.client).files()
    assert cluster.cli.json("replay", out / "report.json")["replay"]["of"] == report["job"]


def test_jobs_spread_and_obey_priority_limits_and_requests(cluster, waiter):
    cli = cluster.cli
    blockers = [waiter(500) for _ in range(4)]
    workers = [cluster.until(job, "running")["worker"] for job in blockers]
    assert sorted(workers) == ["a", "a", "b", "b"]
    ordinary, urgent = waiter(500), waiter(500, "--priority", 5)
    needs_kvm = waiter(0, "--require-kvm", "--priority", 9)
    assert "with KVM" in cluster.job(needs_kvm)["waiting"]
    cli("job", "finish", blockers[0])
    cluster.until(blockers[0], "done")
    cluster.until(urgent, "running")
    assert cluster.job(ordinary)["state"] == "queued"
    cli("job", "cancel", needs_kvm, ordinary, urgent, *blockers[1:])
    assert cluster.job(urgent)["state"] == "cancelled"


def test_a_batchs_limit_holds_across_workers(cluster, tmp_path):
    jobs = []
    for number in range(3):
        (tmp_path / "t.toml").write_text(f'name = "batch"\nsetup = "sleep 2 # {number}"\n')
        jobs.append(cluster.submit_template(tmp_path / "t.toml", group="g", group_limit=1))
    ended = [cluster.until(job, "done") for job in jobs]
    times = sorted((job["started_at"], job["finished_at"]) for job in ended)
    assert times[0][1] <= times[1][0] and times[1][1] <= times[2][0]


def test_triage_attempts_spread(cluster, tmp_path):
    source = EXAMPLES / "triage/comeback"
    subprocess.run(["cp", "-r", source, tmp_path / "in"], check=True)
    file = tmp_path / "in/triage.toml"
    text = file.read_text().replace(', "2.0", "2.1"]', "]")
    # The job does not wait for a helper, which first has to get the snapshots.
    file.write_text(text.replace('"sh {poc}"', '"sleep 5; sh {poc}"\nparallel = 1'))
    report = run_triage(cluster.cli, file, tmp_path / "out", "--attempts", 6)
    assert report["status"] == "complete"
    assert results(report) == {"1.0": "reproduced", "1.1": "not_reproduced"}
    hit, clean = report["versions"]
    assert (hit["hits"], hit["attempts"], clean["attempts"]) == (6, 6, 6)
    assert len(hit["evidence"]) == 6 and hit["kept_snapshot"]
    subprocess.run(
        ["sha256sum", "--quiet", "-c", "manifest.sha256"], cwd=tmp_path / "out", check=True
    )
    job = cluster.job(report["job"])
    assert sum(job["helpers"].values()) >= 1 and job["worker"] not in job["helpers"]


def test_firmware_cases_spread(cluster, tmp_path):
    image = router.build(tmp_path, "arm")
    names = json.dumps([*"abcdefghijklmno", "A" * 300])
    cases = f'[[case]]\nname = "c"\nhttp = "/?name={{name}}"\nport = 8080\nvalues.name = {names}\n'
    (tmp_path / "cases.toml").write_text(cases)
    words = ("--cases", tmp_path / "cases.toml", "--jobs", 1)
    report = cluster.cli.json("firmware", "test", image, *words)
    assert [case["result"] for case in report["cases"]] == ["passed"] * 15 + ["crashed"]
    assert sum(cluster.job(report["job"])["helpers"].values()) >= 1


def test_fuzzing_spreads(cluster, tmp_path):
    image = router.build(tmp_path, "arm", source=router.NESTED)
    (tmp_path / "cases").write_text('{"tcp": 7000, "send": "say=hello"}')
    words = ("--cases", tmp_path / "cases", "--jobs", 1, "--seconds", 40)
    report = cluster.cli.json("firmware", "fuzz", image, *words)
    assert [case["result"] for case in report["cases"]] == ["crashed"]
    assert sum(cluster.job(report["job"])["helpers"].values()) >= 1


def test_a_job_is_branched_reviewed_and_found_similar(cluster, tmp_path):
    dropper = (ROOT / "examples/dropper.sh").read_text()
    (sample := tmp_path / "slow.sh").write_text(
        f"#!/bin/sh\nuntil [ -e /tmp/go ]; do sleep 1; done; echo went; exit\n{dropper}"
    )
    words = ("--detach", "--real-sleeps", "--timeout", 20)
    jobs = [
        Job.get(cluster.cli.line("detonate", sample, *words), client=cluster.client) for _ in "ab"
    ]
    cluster.until(jobs[0].id, "running")
    jobs[0].branch({"name": "go", "setup": "touch /tmp/go"})
    assert jobs[0].wait()["branches"][0]["run"]["stdout"] == "went\n"
    jobs[1].wait()
    jobs[0].review({"verdict": "benign", "tags": ["drill"]})
    assert b",benign," in jobs[0].read("iocs.csv")
    assert [job["id"] for job in cluster.cli.json("job", "ls", "--search", "tag:drill")] == [
        jobs[0].id
    ]
    assert [job["id"] for job in jobs[1].similar() if job["distance"] == 0] == [jobs[0].id]
