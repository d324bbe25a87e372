"""Calls reach the worker that holds a sandbox, and snapshots travel."""

import hashlib
import os
import signal

from blastcell import Worker

from tests.support import wait_for


def shell(cli, box, script, **options):
    return cli.line("sandbox", "exec", box, "--", "sh", "-c", script, **options)


def show(cluster, box):
    return cluster.api.call("GET", f"/v1/sandboxes/{box}").json


def test_calls_and_streams_reach_the_holder(cluster, tmp_path):
    cli = cluster.cli
    here, there = (cli.line("sandbox", "create", "--worker", name) for name in "ab")
    listed = {box["id"]: box["worker"] for box in cli.json("sandbox", "ls")}
    assert (listed[here], listed[there]) == ("a", "b")

    data = os.urandom(6 << 20)
    (tmp_path / "in").write_bytes(data)
    cli("sandbox", "cp", tmp_path / "in", f"{there}:/tmp/data")
    cli("sandbox", "cp", f"{there}:/tmp/data", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == data
    echoed = cli("sandbox", "exec", here, "--", "cat", input=data, text=False).stdout
    assert hashlib.sha256(echoed).digest() == hashlib.sha256(data).digest()
    shell(cli, here, "exit 7", status=7)
    assert cluster.api.call("GET", f"/v1/sandboxes/{here}/fs?path=/missing").status == 404

    child = cli.line("sandbox", "fork", there)
    tree = {node["id"]: node for node in cli.json("sandbox", "tree")}
    assert (tree[child]["origin"], tree[child]["depth"]) == (there, 1)
    link = {"name": "peer.example", "sandbox_id": there}
    refused = cluster.api.call("POST", f"/v1/sandboxes/{here}/links", link)
    assert refused.status == 409 and "one worker" in refused.json["error"]
    assert cluster.api.call("POST", f"/v1/sandboxes/{child}/links", link).status == 201
    cli("sandbox", "rm", here, there, child)
    assert "no sandbox" in cli("sandbox", "rm", here, status=2).stderr
    assert "no worker called c" in cli("sandbox", "create", "--worker", "c", status=3).stderr


def test_a_fork_on_another_host_starts_before_its_memory_has_arrived(cluster):
    cli = cluster.cli
    parent = cli.line("sandbox", "create", "--worker", "a")
    check = "cat /dev/shm/memory /root/disk | sha256sum"
    fill = "head -c 24M /dev/urandom >/dev/shm/memory; head -c 8M /dev/urandom >/root/disk"
    expected = shell(cli, parent, f"{fill}; sync; echo 3 >/proc/sys/vm/drop_caches; {check}")
    snapshot = cli.line("sandbox", "snapshot", parent)
    cli("sandbox", "rm", parent)
    # It may also have taken up the hibernated sandbox that was imported.
    others = [box["worker"] for box in cli.json("sandbox", "ls")].count("a")
    wait_for(lambda: cluster.fleet()["a"]["sandboxes"] == others)
    preferred = cli.json("sandbox", "create", "--snapshot", snapshot)
    assert preferred["worker"] == "a"
    cli("sandbox", "rm", preferred["id"])

    def fetched_by_a_start(name, top):
        cluster.worker(name, top=top)
        child = cli.line("sandbox", "create", "--snapshot", snapshot, "--worker", name)
        fetched = wait_for(lambda: (w := cluster.fleet()[name])["sandboxes"] and w["fetched_bytes"])
        assert shell(cli, child, check) == expected
        cli("sandbox", "rm", child)
        return fetched

    whole = fetched_by_a_start("whole", "stream = false")
    assert fetched_by_a_start("cold", 'cache = "16 MiB"') < whole / 3
    cached = sum(file.stat().st_size for file in (cluster.folder / "cold/cluster/cache").iterdir())
    assert 0 < cached <= 17 << 20
    cli("snapshot", "rm", snapshot)


def test_a_snapshot_is_exported_and_a_rebuilt_template_is_seen_everywhere(cluster, tmp_path, own):
    cli = cluster.cli
    for word in "first", "second":
        (tmp_path / "t.toml").write_text(f'name = "word"\nsetup = "echo {word} >/word"\n')
        cli("template", "build", tmp_path / "t.toml")
        for name in "ab":
            box = cli.line("sandbox", "create", "--template", "word", "--worker", name)
            assert shell(cli, box, "cat /word") == word
            snapshot = cli.line("sandbox", "snapshot", box)
            cli("sandbox", "rm", box)
    cli("template", "rm", "word")
    cli("sandbox", "create", "--template", "word", status=2)
    cli("snapshot", "export", snapshot, tmp_path / "file")
    box = own.line(
        "sandbox", "create", "--snapshot", own.line("snapshot", "import", tmp_path / "file")
    )
    assert shell(own, box, "cat /word") == "second"


def test_draining_finishes_jobs_and_moves_sandboxes(cluster, waiter):
    cli, (leaving,) = cluster.cli, cluster.only("a")
    running, paused, asleep = (cli.line("sandbox", "create", "--ttl", 900) for _ in range(3))
    process = shell(cli, running, "setsid sleep 999 >/dev/null 2>&1 & echo $!")
    cli("sandbox", "pause", paused)
    cli("sandbox", "hibernate", asleep)
    job = waiter(8)
    cluster.until(job, "running")
    cluster.worker("b")
    cli("cluster", "drain", "a")
    states = {one.id: one.info["state"] for one in Worker.list(client=cluster.client)}
    assert states["a"] == "draining"
    assert leaving.process.wait(300) == 0
    done = cluster.job(job)
    assert (done["state"], done["worker"], done["interruptions"]) == ("done", "a", 0)
    moved = [show(cluster, box) for box in (running, paused, asleep)]
    assert [box["status"] for box in moved] == ["running", "paused", "hibernated"]
    assert {box["worker"] for box in moved} == {"b"} and "a" not in cluster.fleet()
    assert shell(cli, running, f"cat /proc/{process}/comm") == "sleep"
    cli("sandbox", "rm", running, paused, asleep)


def test_a_drain_that_runs_out_of_time_gives_the_job_back(cluster, waiter):
    cluster.only()
    hasty = cluster.worker("hasty", "--drain-timeout", "0")
    job = waiter(500)
    cluster.guests_of(hasty)
    hasty.process.send_signal(signal.SIGTERM)
    assert hasty.process.wait(120) == 0
    back = cluster.until(job, "queued", interruptions=0)
    assert back["waiting"] == "no worker is ready"
    cluster.cli("job", "cancel", job)


def test_garbage_goes_and_what_a_guest_still_needs_stays(cluster):
    cli = cluster.cli
    cli("gc")
    parent = cli.line("sandbox", "create", "--worker", "a")
    expected = shell(cli, parent, "head -c 16M /dev/urandom | tee /dev/shm/data | sha256sum")
    snapshot = cli.line("sandbox", "snapshot", parent)
    child = cli.line("sandbox", "create", "--snapshot", snapshot, "--worker", "b")
    cli("sandbox", "rm", parent)
    cli("snapshot", "rm", snapshot)
    cli("gc")  # It may free much: what stopped workers held comes free as their leases end.
    assert shell(cli, child, "sha256sum </dev/shm/data") == expected
    cli("sandbox", "rm", child)
    assert cli.json("gc")["bytes"] > 16 << 20
    cluster.worker("after-gc")
    box = cli.line("sandbox", "create", "--worker", "after-gc")
    assert shell(cli, box, "python3 -c 'print(6 * 7)'") == "42"
    cli("sandbox", "rm", box)
