import hashlib
import json
import os
import re
import signal
from pathlib import Path

from blastcell import Job
from blastcell import triage as submit_triage

from tests.support import wait_for
from tests.support.recipes import ranges, run_triage, write_triage


def test_bisection_confirms_both_sides(blastcell, tmp_path):
    versions = [f"1.{n}" for n in range(12)]
    keys = {"versions": versions, "attempts": 4, "target": {"env": {"V": "{version}"}}}
    file = write_triage(tmp_path, '[ "${V#1.}" -ge 7 ] || echo >/tmp/hit', **keys)
    report = run_triage(blastcell, file, tmp_path / "out", "--bisect")
    assert ranges(report) == [("1.0", "1.7")]
    attempts = {each["version"]: each["attempts"] for each in report["versions"]}
    assert attempts["1.6"] == attempts["1.7"] == 4
    assert len(report["untested"]) >= 6


def wait_for_some_attempts(process):
    next(line for line in process.stderr if re.search(r"\d\d+ attempts have hit", line))


def test_a_sweep_resumes_after_ctrl_c_and_after_the_servers_death(own, tmp_path):
    file = write_triage(tmp_path, "sleep 0.5; echo >/tmp/hit", attempts=60, parallel=2)
    with own.spawn("triage", file) as first:
        wait_for_some_attempts(first)
        first.send_signal(signal.SIGINT)
        first.wait()
    wait_for(lambda: own.json("job", "ls")[0]["state"] == "cancelled")
    with own.spawn("--json", "triage", file, "--out", tmp_path / "out") as second:
        assert int(next(line for line in second.stderr if "resuming" in line).split()[-2]) >= 10
        wait_for_some_attempts(second)
        own.kill_server()
        printed, said = second.communicate()
    assert "resuming after" in said
    [version] = json.loads(printed)["versions"]
    assert version["hits"] == version["attempts"] == len(version["evidence"]) == 60
    assert all(
        (tmp_path / "out" / each["files"][0]["path"]).exists() for each in version["evidence"]
    )


def test_a_lab_error_is_retried_and_stays_out_of_the_count(blastcell, client, tmp_path):
    job = submit_triage(
        write_triage(tmp_path, "sleep 8; echo >/tmp/hit", parallel=1), client=client
    )
    [sandbox] = wait_for(lambda: blastcell.json("sandbox", "ls", "--meta", "attempt=1"), 600)
    assert sandbox["metadata"]["report"] == "T-1"
    for pid in client.request("GET", f"/v1/sandboxes/{sandbox['id']}")["pids"]:
        if b"microvm" in Path(f"/proc/{pid}/cmdline").read_bytes():
            os.kill(pid, signal.SIGKILL)
            break
    [version] = job.wait()["versions"]
    assert (version["hits"], version["attempts"], version["lab_errors"]) == (2, 2, 1)


def test_a_guest_that_always_dies_is_never_clean(blastcell, tmp_path):
    file = write_triage(tmp_path, "echo b >/proc/sysrq-trigger", user="root", attempts=1)
    report = run_triage(blastcell, file, tmp_path / "out")
    [version] = report["versions"]
    assert (report["status"], version["result"]) == ("incomplete", "inconclusive")
    assert (version["attempts"], version["lab_errors"]) == (0, 4)


def test_a_replay_of_a_detonation_shows_what_differs(blastcell, tmp_path):
    (tmp_path / "a.sh").write_text("#!/bin/sh\necho same >&2; cat /proc/sys/kernel/random/uuid\n")
    first = blastcell.json("detonate", tmp_path / "a.sh", "--out", tmp_path / "out")
    again = blastcell.json("replay", tmp_path / "out", "--fail-on", "differs", status=1)
    assert again["replay"]["only_before"] == ["run: stdout=" + first["run"]["stdout"]]
    assert again["replay"]["only_now"] == ["run: stdout=" + again["run"]["stdout"]]
    assert again["environment"]["clock_start"] == first["environment"]["clock_start"]


def test_an_edited_poc_through_the_sdk_and_its_replay_over_http(client, tmp_path):
    (tmp_path / "mine.sh").write_text("echo >/tmp/hit\n")
    file = write_triage(tmp_path, "echo >/tmp/typo", edited="mine.sh")
    job = submit_triage(file, client=client)
    report = job.wait()
    assert report["versions"][0]["hits"] == 2
    assert report["poc"]["sha256"] == hashlib.sha256(b"echo >/tmp/typo\n").hexdigest()
    assert b"+echo >/tmp/hit" in job.read("poc.diff")
    again = Job.get(client.request("POST", f"/v1/jobs/{job.id}/replay")["id"], client=client)
    assert again.wait()["replay"]["only_now"] == []


def test_rewound_attempts_start_clean_and_are_counted(blastcell, tmp_path):
    script = "[ -e /tmp/seen ] && echo >/tmp/hit; echo >/tmp/seen; sync"
    file = write_triage(tmp_path, script, attempts=10, parallel=1)
    [version] = run_triage(blastcell, file, tmp_path / "out")["versions"]
    assert (version["result"], version["attempts"]) == ("not_reproduced", 10)
    # The first, the fifth and the tenth had new VMMs.
    assert version["conditions"][2].startswith("7 attempts with 0 hits in a rewound VMM")
