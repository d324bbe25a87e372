"""Whatever breaks, a job ends once, and the lab's failure is never the sample's."""

import json
import re
import signal
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import is_running, wait_for
from tests.support.cluster import Cluster
from tests.support.engines import Nats


def one_report(cluster, job):
    done = cluster.until(job, "done")
    report = cluster.api.call("GET", f"/v1/jobs/{job}/report").json
    assert (report["status"], report["run"]["stdout"]) == ("complete", "waited\n")
    return done


def all_end(pids):
    wait_for(lambda: not any(map(is_running, pids)), 30)


def test_a_worker_is_killed_in_mid_job(cluster, waiter):
    job = waiter(6)
    victim = cluster.workers[cluster.until(job, "running")["worker"]]
    box = cluster.cli.line("sandbox", "create", "--worker", victim.name)
    guests = cluster.guests_of(victim)
    victim.kill()
    all_end(guests)
    done = one_report(cluster, job)
    assert done["interruptions"] == 1 and done["worker"] != victim.name
    said = cluster.cli("sandbox", "exec", box, "--", "true", status=125).stderr
    assert f"lost with the worker {victim.name}" in said
    cluster.cli("sandbox", "rm", box)


def test_a_partitioned_worker_stops_its_guests_before_its_job_is_taken(cluster, waiter):
    job = waiter(15)
    victim = cluster.workers[cluster.until(job, "running")["worker"]]
    guests = cluster.guests_of(victim)
    victim.wire.cut()
    cluster.until(job, "running", interruptions=1)
    assert victim.process.poll() == 3 and "lost its lease" in cluster.log(victim.name)
    all_end(guests)
    victim.wire.mend()
    assert one_report(cluster, job)["worker"] != victim.name


def test_a_frozen_worker_that_comes_back_commits_nothing(cluster, waiter):
    job = waiter(3)
    victim = cluster.workers[cluster.until(job, "running")["worker"]]
    cluster.guests_of(victim)
    victim.process.send_signal(signal.SIGSTOP)
    done = one_report(cluster, job)
    victim.process.send_signal(signal.SIGCONT)
    assert victim.process.wait(60) == 3
    assert cluster.job(job) == done and done["worker"] != victim.name


def test_a_job_that_keeps_killing_workers_is_set_aside(cluster, waiter):
    cluster.only("a")
    poison, bystander = waiter(500), None
    for deaths in range(3):
        cluster.until(poison, "running", interruptions=deaths)
        if deaths == 2:  # Its last try runs alone.
            bystander = waiter(0)
            time.sleep(2)
            assert cluster.job(bystander)["state"] == "queued"
        cluster.workers["a"].kill()
        cluster.worker("a")
    assert "set aside: 3 workers were lost" in cluster.until(poison, "failed")["error"]
    assert one_report(cluster, bystander)["interruptions"] == 0


def test_an_api_server_is_killed(cluster, tmp_path):
    doomed, process = cluster.serve("doomed")
    (tmp_path / "s.sh").write_text("#!/bin/sh\nsleep 3\necho waited\n")
    words = ("detonate", tmp_path / "s.sh", "--detach", "--real-sleeps")
    job = cluster.cli.line(*words, env=doomed.remote)
    box = cluster.cli.line("sandbox", "create", env=doomed.remote)
    process.kill()
    assert one_report(cluster, job)["interruptions"] == 0
    assert cluster.cli.line("sandbox", "exec", box, "--", "echo", "alive") == "alive"
    cluster.cli("sandbox", "rm", box)


def test_nats_is_restarted(cluster, waiter):
    jobs = [waiter(4) for _ in range(2)]
    cluster.until(jobs[0], "running")
    node = cluster.nats.nodes[0]
    node.stop()
    wait_for(lambda: cluster.api.call("GET", "/healthz", key=None).status == 503, 30)
    node.start()
    jobs.append(waiter(0))
    assert [one_report(cluster, job)["interruptions"] for job in jobs] == [0, 0, 0]


def leader_of_the_records(nats):
    url = f"http://127.0.0.1:{nats.monitors[0]}/jsz?streams=true"
    with build_opener(ProxyHandler({})).open(url) as reply:
        streams = json.load(reply)["account_details"][0]["stream_detail"]
    (name,) = (one["cluster"]["leader"] for one in streams if one["name"].endswith("records"))
    return nats.nodes[int(name[1:])]


def test_one_of_three_nats_nodes_is_lost(s3, certificate, tmp_path):
    """In a cluster that starts empty, so its workers must also agree on who bakes."""
    nats = Nats(tmp_path, certificate, count=3)
    cluster = Cluster(tmp_path, nats, s3, "three", lease=30)
    try:
        cluster.serve()
        cluster.only("a", "b")
        (tmp_path / "t.toml").write_text('name = "t"\nsetup = "sleep 1"\n')
        jobs = [cluster.submit_template(tmp_path / "t.toml") for _ in range(6)]
        cluster.until(jobs[1], "running")
        leader_of_the_records(nats).stop()
        jobs += [cluster.submit_template(tmp_path / "t.toml") for _ in range(6)]
        assert {cluster.until(job, "done")["interruptions"] for job in jobs} == {0}
        reports = [cluster.api.call("GET", f"/v1/jobs/{job}/report").json for job in jobs]
        assert len({report["generation"] for report in reports}) == 1
    finally:
        cluster.stop()
        nats.stop()


def test_s3_is_down_when_a_report_is_ready(cluster, waiter):
    cluster.only("a")
    one_report(cluster, waiter(0))  # It has its pages now.
    job = waiter(3)
    cluster.guests_of(cluster.workers["a"])
    cluster.s3.process.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: "not available" in cluster.job(job).get("progress", ""), 200)
    finally:
        cluster.s3.process.send_signal(signal.SIGCONT)
    assert one_report(cluster, job)["interruptions"] == 0


@pytest.mark.parametrize("lacks", ["its inputs", "a page"])
def test_a_run_that_the_bucket_spoiled_is_given_back(cluster, tmp_path, lacks):
    [worker] = cluster.only("cold-" + lacks.split()[1])
    sample = tmp_path / "reads.sh"
    sample.write_text(f"#!/bin/sh\nsleep 8; cat /usr/sbin/* >/dev/null; echo waited # {lacks}\n")
    if lacks == "its inputs":
        worker.wire.cut(cluster.s3.port)
    job = cluster.cli.line("detonate", sample, "--detach", "--real-sleeps", "--timeout", 600)
    if lacks == "a page":
        cluster.guests_of(worker)
        worker.wire.cut(cluster.s3.port)
        wait_for(lambda: "could not fetch a page" in cluster.log(worker.name), 300)
    else:
        wait_for(lambda: "void" in cluster.job(job).get("progress", ""), 300)
    assert cluster.job(job)["state"] == "running"
    worker.wire.mend()
    assert b"this attempt is void" in cluster.api.call("GET", f"/v1/jobs/{job}/events").body
    assert one_report(cluster, job)["interruptions"] == 0


def test_s3_is_slow_and_then_out_of_reach(cluster):
    cli, far = cluster.cli, cluster.worker("far")
    far.wire.delay = 0.05
    box = cli.line("sandbox", "create", "--worker", "far")
    assert cli.line("sandbox", "exec", box, "--", "echo", "slowly") == "slowly"
    guests = cluster.guests_of(far)
    far.wire.cut(cluster.s3.port)
    read = ("sandbox", "exec", box, "--", "sh", "-c", "cat /usr/bin/* >/dev/null")
    assert "the bucket is not available" in cli(*read, status=125).stderr
    failed = cluster.api.call("GET", f"/v1/sandboxes/{box}").json
    assert failed["status"] == "failed" and "could not fetch a page" in failed["failure"]
    all_end(guests[:1])
    cli("sandbox", "rm", box)


def test_a_worker_that_waits_for_a_page_can_be_killed(cluster):
    stuck = cluster.worker("stuck")
    box = cluster.cli.line("sandbox", "create", "--worker", "stuck")
    guests = cluster.guests_of(stuck)
    stuck.wire.cut(cluster.s3.port)
    with cluster.cli.spawn("sandbox", "exec", box, "--", "sh", "-c", "python3 -c 'import ssl'"):
        time.sleep(2)
        stuck.kill()
        all_end(guests)


def chunks(cluster):
    found, after = {}, ""
    while True:
        query = f"?list-type=2&prefix={cluster.name}%2Fchunks%2F" + after
        page = cluster.s3.call("GET", query).decode()
        entries = re.findall(r"<Contents>.*?</Contents>", page, re.S)
        if not entries:
            return found
        for entry in entries:
            key = re.search("<Key>(.*?)<", entry)[1]
            found[key] = int(re.search("<Size>(.*?)<", entry)[1])
        after = "&start-after=" + key.replace("/", "%2F")


def test_a_corrupt_chunk_fails_the_sandbox_and_never_yields_a_report(cluster, tmp_path, waiter):
    cli = cluster.cli
    cluster.only("a")
    before = chunks(cluster)
    fill = "head -c 8M /dev/urandom >/dev/shm/data"
    (tmp_path / "t.toml").write_text(f'name = "rotten"\ntemplate = "persona"\nsetup = "{fill}"\n')
    cli("template", "build", tmp_path / "t.toml")
    # Those that did not shrink hold nothing but the random bytes.
    random = [key for key, size in chunks(cluster).items() if key not in before and size > 1 << 18]
    assert random
    # Well-formed, so that only the hash can tell.
    forged = subprocess.run(["zstd"], input=bytes(1 << 18), capture_output=True, check=True).stdout
    cluster.s3.call("PUT", random[0], forged)

    cluster.only("fresh")
    (tmp_path / "s.sh").write_text("#!/bin/sh\nsha256sum /dev/shm/data\n")
    script = "sha256sum /dev/shm/data"
    ran = cli("run", "--template", "rotten", "--", "sh", "-c", script, status=125)
    assert "is corrupt" in ran.stderr and not ran.stdout
    job = cli.line("detonate", tmp_path / "s.sh", "--template", "rotten", "--detach")
    failed = cluster.until(job, "failed")
    assert failed["code"] == "lab_failure" and "is corrupt" in failed["error"]
    one_report(cluster, waiter(0))
    cli("template", "rm", "rotten")
