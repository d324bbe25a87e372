"""TTLs, crashes, admission, and what is kept on disk."""

import json
import os
import signal
import subprocess

import pytest
from blastcell import BlastcellError, ConflictError, Sandbox, Snapshot

from tests.support import is_running, wait_for
from tests.support.store import pretend_another_vmm_made_every_snapshot


def stored(cli):
    return {path.name for path in (cli.home / "layers").iterdir()}


def test_a_ttl_is_hard_and_idleness_is_separate(client):
    busy = Sandbox.create(ttl_seconds=3, client=client)
    with pytest.raises(BlastcellError, match="TTL"):
        busy.exec("sleep 1000")
    wait_for(lambda: not any(map(is_running, busy.info["pids"])))

    idle = Sandbox.create(ttl_seconds=3600, idle_ttl_seconds=2, client=client)
    assert idle.exec("sleep 3").exit_code == 0
    wait_for(lambda: idle.status == "deleted")


def test_a_killed_server_takes_its_guests_along_and_keeps_what_it_promised(own):
    with own.client() as client:
        sleeper = Sandbox.create(ttl_seconds=3600, metadata={"k": "v"}, client=client)
        sleeper.exec("echo kept >/dev/shm/note")
        sleeper.hibernate()
        doomed = Sandbox.create(client=client)
        doomed.exec("head -c 1M /dev/urandom >/dirty; sync")
        pids = doomed.info["pids"] + doomed.fork().info["pids"]
    before = stored(own)
    own.kill_server()
    wait_for(lambda: not any(map(is_running, pids)))
    assert stored(own) == before

    [survivor] = own.json("sandbox", "ls")
    assert (survivor["id"], survivor["metadata"]) == (sleeper.id, {"k": "v"})
    assert not list((own.home / "scratch").rglob("*.*"))
    assert own.line("sandbox", "exec", sleeper.id, "--", "cat", "/dev/shm/note") == "kept"


def test_gc_frees_exactly_what_nothing_needs(own):
    own("gc")
    baked = stored(own)
    with own.client() as client:
        with Sandbox.create(client=client) as box:
            box.exec("echo one >/f; sync")
            older = box.snapshot()
        with older.fork() as box:
            older.delete()
            own("gc")
            box.exec("echo two >>/f; sync")
            newer = box.snapshot()
        assert own.json("gc")["files"] == 1  # The older one's device state.
        with newer.fork() as box:
            assert box.exec("echo 3 >/proc/sys/vm/drop_caches; cat /f").stdout == "one\ntwo\n"
        newer.delete()
    assert own.json("gc")["bytes"] > 0
    assert stored(own) == baked


def test_a_long_line_of_forks_keeps_its_content(client):
    box = Sandbox.create(client=client)
    for generation in range(30):  # Past the depth at which layers are merged.
        box.filesystem.write(f"/dev/shm/{generation}", str(generation))
        with box:
            box = box.fork()
    with box:
        assert [box.filesystem.read(f"/dev/shm/{n}") for n in range(30)] == [
            b"%d" % n for n in range(30)
        ]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"BLASTCELL_MAX_SANDBOXES": "0"}, "limit of 0 running sandboxes"),
        ({"BLASTCELL_SPARE_MEMORY_MB": "1000000000"}, "free memory"),
        ({"BLASTCELL_SPARE_DISK_MB": "1000000000"}, "is kept spare"),
    ],
)
def test_overload_is_refused_with_its_cause(copy_home, setting, cause):
    cli = copy_home(**setting)
    with cli.client() as client, pytest.raises(BlastcellError, match=cause):
        Sandbox.create(wait_seconds=0.2, client=client)
    cli("stop")


def test_a_full_disk_fails_the_one_operation(own):
    """New layers go to a small tmpfs, laid over the old ones in the server's mount namespace."""
    layers, small = own.home / "layers", own.home.parent / "small"
    small.mkdir()
    script = f"""
        mkdir {small}/old; mount --bind {layers} {small}/old; mount -t tmpfs -o size=64m x {layers}
        ln -s {small}/old/* {layers}; exec "$BLASTCELL_BIN" start --json"""
    isolate = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    pid = json.loads(subprocess.check_output([*isolate, "sh", "-ec", script], env=own.env))["pid"]
    filler = f"/proc/{pid}/root{layers}/filler"
    with own.client() as client, Sandbox.create(client=client) as box:
        box.exec("echo safe >/dev/shm/note")
        earlier = box.snapshot()
        subprocess.run(["cp", "/dev/zero", filler], stderr=subprocess.DEVNULL, check=False)
        for operation in (box.snapshot, box.fork, box.hibernate):
            with pytest.raises(BlastcellError, match="No space left"):
                operation()
        os.unlink(filler)
        assert box.exec("cat /dev/shm/note").stdout == "safe\n"
        assert [snapshot.id for snapshot in Snapshot.list(client=client)] == [earlier.id]

        # A guest is never left to puzzle over our failure.
        with pytest.raises(BlastcellError):
            box.exec("head -c 100M /dev/zero >/big; sync")
        wait_for(lambda: box.status == "failed")
        assert "could not serve the guest's disk" in box.info["failure"]


def test_a_killed_vmm_is_a_failure_with_its_cause(client):
    with Sandbox.create(client=client) as box:
        os.kill(box.info["pids"][0], signal.SIGKILL)
        wait_for(lambda: box.status == "failed")
        with pytest.raises(BlastcellError, match="was killed"):
            box.exec("true")


def test_the_disks_of_another_vmm_open_by_a_fresh_boot_that_says_so(own):
    with own.client() as client:
        box = Sandbox.create(ttl_seconds=3600, client=client)
        box.exec("echo in memory >/dev/shm/note; echo never synced >/root/first")
        snapshot = box.snapshot().id
        box.exec("echo nor this >/root/second")
        box.hibernate()
    pretend_another_vmm_made_every_snapshot(own)
    [templates] = [check for check in own.json("doctor")["checks"] if check["name"] == "templates"]
    assert templates["status"] == "warning" and "99.0.0" in templates["detail"]

    created = own("sandbox", "create", "--snapshot", snapshot)
    assert "afresh" in created.stderr and "99.0.0, and this host runs" in created.stderr
    with own.client() as client:
        booted = Sandbox.get(created.stdout.strip(), client=client)
        assert "99.0.0" in booted.info["fresh_boot"]
        assert booted.exec("cat /root/first /dev/shm/note").stdout == "never synced\n"
        strict = {"from_snapshot": snapshot, "fresh_boot": False}
        with pytest.raises(ConflictError, match="99.0.0"):
            client.request("POST", "/v1/sandboxes", strict)

    woken = own("sandbox", "exec", box.id, "--", "cat", "/root/second")
    assert woken.stdout == "nor this\n" and "afresh" in woken.stderr
    [memory] = {each["id"] for each in own.json("snapshot", "ls")} - {snapshot}
    assert memory in woken.stderr


def test_a_stalled_vmm_holds_up_no_call_for_good_and_costs_no_guest(own):
    with own.client() as client:
        boxes = [Sandbox.create(ttl_seconds=3600, client=client) for _ in range(2)]
        boxes[1].exec("echo kept >/dev/shm/note")
        for box in boxes:
            os.kill(box.info["pids"][0], signal.SIGSTOP)
        with own.spawn("sandbox", "snapshot", boxes[1].id) as snapshot:
            # More input than the guest may be sent ahead.
            words = ("sandbox", "exec", boxes[0].id, "--timeout", 1, "--", "cat")
            assert "does not answer" in own(*words, input="x" * (4 << 20), status=125).stderr
            assert "did not answer" in snapshot.communicate()[1] and snapshot.returncode == 3
        os.kill(boxes[1].info["pids"][0], signal.SIGCONT)
        assert boxes[1].exec("cat /dev/shm/note").stdout == "kept\n"
        assert boxes[1].snapshot().fork().exec("cat /dev/shm/note").stdout == "kept\n"


def test_traffic_callbacks_and_links_outlast_a_hibernation(own):
    with own.client() as client:
        box, peer = (Sandbox.create(ttl_seconds=3600, client=client) for _ in range(2))
        path = f"/v1/sandboxes/{box.id}"
        peer.exec("mkdir /w; echo linked >/w/index.html; busybox httpd -p 8000 -h /w", check=True)
        client.request("POST", f"{path}/links", {"name": "peer.internal", "sandbox_id": peer.id})
        client.request("POST", f"{path}/callbacks", {"host": "after.example"})
        box.exec("curl -s http://before.example/", check=True)
        box.hibernate()
        peer.hibernate()
        own("stop")
        peer.wake()
        assert box.exec("curl -s http://peer.internal:8000/").stdout == "linked\n"
        box.exec("curl -s http://after.example/", check=True)
        traffic = box.traffic()
        assert [each["reached"] for each in traffic["callbacks"]] == [True] and not traffic["cut"]
        assert [each["host"] for each in traffic["earlier"][0]["http"]] == ["before.example"]
        capture = client.download(f"{path}/network/capture.pcap", query={"earlier": 1})
        assert b"Host: before.example" in b"".join(capture)
        box.kill()
    assert os.listdir(own.home / "traffic") == [peer.id]


def test_ancestry_outlasts_deletion_and_a_restart(own):
    root = Sandbox.create(ttl_seconds=3600, client=own.client())
    middle = root.fork()
    leaf, snapshot = middle.fork(), middle.snapshot()
    middle.kill()
    root.hibernate()
    leaf.hibernate()
    own("stop")
    tree = own.client().request("GET", "/v1/tree")
    assert {node["id"]: (node["origin"], node["ancestors"]) for node in tree} == {
        root.id: ("", []),
        leaf.id: (root.id, [middle.id, root.id]),
        snapshot.id: (root.id, [middle.id, root.id]),
    }
