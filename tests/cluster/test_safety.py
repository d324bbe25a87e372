"""Owners, search, reuse and fresh boots, with an API server between the caller and the worker."""

import json
import signal

from tests.support import wait_for
from tests.support.cluster import Cluster, keep_templates
from tests.support.store import sql


def test_a_worker_knows_whose_sandbox_it_holds(cluster):
    cli = cluster.cli
    alice, bob = (
        {"BLASTCELL_API_KEY": cli.line("key", "create", name, "--role", "submit")}
        for name in ("alice", "bob")
    )
    box = cli.line("sandbox", "create", env=alice)
    snapshot = cli.line("sandbox", "snapshot", box, env=alice)
    for words in (("sandbox", "rm", box), ("sandbox", "create", "--snapshot", snapshot)):
        assert "belongs to alice" in cli(*words, env=bob, status=2).stderr
    cli("sandbox", "chown", "bob", box)
    cli("sandbox", "rm", box, env=bob)
    cli("snapshot", "rm", snapshot, env=alice)


def test_a_batch_is_reused_searched_and_forgotten(cluster, tmp_path):
    cli = cluster.cli
    for name in ("one", "two"):
        (tmp_path / name).write_text(f"#!/bin/sh\ncurl -s http://{name}.cluster.example/\n")

    def batch():
        lines = cli("--json", "detonate", tmp_path).stdout.splitlines()
        return [json.loads(line)["job"] for line in lines]

    def search(*words):
        return [job["id"] for job in cli.json("job", "ls", "--search", *words)]

    jobs = batch()
    assert batch() == jobs
    assert search("cluster.example") == jobs[::-1]
    assert search("two.cluster[.]example", "--kind", "detonation", "--state", "done") == jobs[1:]
    cli("job", "rm", jobs[1])
    assert search("cluster.example") == jobs[:1]


def test_ctrl_c_cancels_a_whole_batch(cluster, tmp_path):
    for number in range(12):
        (tmp_path / f"s{number}").write_text("#!/bin/sh\nsleep 999\n")

    def states():
        return [job["state"] for job in cluster.cli.json("job", "ls", "--meta", "batch=doomed")]

    flags = ("--real-sleeps", "--timeout", 900, "--jobs", 1, "--meta", "batch=doomed")
    with cluster.cli.spawn("detonate", tmp_path, *flags) as command:
        wait_for(lambda: len(states()) == 12)
        command.send_signal(signal.SIGINT)
        command.wait(120)
    assert states() == ["cancelled"] * 12


def test_what_no_worker_can_restore_is_booted_afresh(own, nats, s3, tmp_path):
    keep_templates(own, "base")
    box = own.line("sandbox", "create", "--ttl", 3600)
    own("sandbox", "exec", box, "--", "sh", "-c", "echo on disk >/root/note")
    snapshot = own.line("sandbox", "snapshot", box)
    own("sandbox", "hibernate", box)
    own("stop")
    change = "json_set(body, '$.backend_version', '99.0.0')"
    sql(own, f"UPDATE records SET body = {change} WHERE body ->> 'sandbox_id' = ?", box)
    cluster = Cluster(tmp_path, nats, s3, "moved")
    try:
        own("cluster", "import", "--cluster", cluster.file)
        cluster.serve()
        cluster.only("a")
        created = cluster.cli.json("sandbox", "create", "--snapshot", snapshot)
        assert "99.0.0" in created["fresh_boot"]
        for each in (created["id"], box):
            assert cluster.cli.line("sandbox", "exec", each, "--", "cat", "/root/note") == "on disk"
    finally:
        cluster.stop()
