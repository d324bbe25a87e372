"""What every back end must do. `scripts/test kvm` runs this file on those that need KVM."""

import hashlib
import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from blastcell import BlastcellError, Sandbox

from tests.support import ROOT, is_running, wait_for

COUNTER = (
    "(n=0; while :; do echo $((n += 1)) >/dev/shm/n.new; mv /dev/shm/n{.new,}; sleep .2; done) &"
)


@pytest.fixture
def boxes(client):
    """Creates sandboxes, and deletes them with all their forks afterwards."""
    mark = {"test": os.urandom(8).hex()}
    yield lambda **options: Sandbox.create(
        ttl_seconds=3600, metadata=mark, client=client, **options
    )
    for box in Sandbox.list(mark, client=client):
        box.kill()


def out(box, command, **options):
    return box.exec(command, check=True, **options).stdout.strip()


def counts_on(box):
    first = out(box, "until cat /dev/shm/n; do sleep .1; done")
    return wait_for(lambda: int(out(box, "cat /dev/shm/n")) > int(first), 600)


def test_it_is_the_expected_back_end_and_it_is_jailed(client, boxes):
    vmm, warden = boxes().info["pids"][:2]
    backend = client.request("GET", "/v1/platform")["backend"]
    assert backend == os.environ.get("BLASTCELL_TEST_BACKEND", backend)
    status = Path(f"/proc/{vmm}/status").read_text()
    assert "Seccomp:\t2" in status and "CapEff:\t0000000000000000" in status
    assert "Uid:\t0\t" not in status
    for kind in ("user", "mnt", "pid", "net", "ipc", "uts"):
        assert os.readlink(f"/proc/{vmm}/ns/{kind}") != os.readlink(f"/proc/self/ns/{kind}")
    assert not {"etc", "home", "proc", "root", "var"} & set(os.listdir(f"/proc/{vmm}/root"))
    held = [os.readlink(fd) for fd in Path(f"/proc/{vmm}/fd").iterdir()]
    assert not [name for name in held if "/layers/" in name]
    mappings = Path(f"/proc/{vmm}/maps").read_text().splitlines()
    shared = [line for line in mappings if line.split()[1].endswith("s")]
    assert not [line for line in shared if "/layers/" in line or "/vm/" in line]
    assert is_running(warden)


def test_clock_and_randomness_are_fresh_before_the_first_command(boxes):
    seen = set()
    for _ in range(2):
        before = time.time()
        clock, noise = out(boxes(), "date +%s; head -c 16 /dev/urandom | base64").split()
        assert before - 2 <= int(clock) <= time.time() + 2
        seen.add(noise)
    assert len(seen) == 2
    assert out(boxes(clock="2031-04-05T12:00"), "date -u +%F") == "2031-04-05"


def test_commands(boxes):
    box = boxes()
    result = box.exec(
        'cat; echo "$(id -un) $A $PWD" >/dev/stderr; exit 7',
        user="user",
        env={"A": "b"},
        cwd="/tmp",
        stdin=b"in\xff",
    )
    assert (result.exit_code, result.stdout_bytes, result.stderr) == (7, b"in\xff", "user b /tmp\n")
    assert box.exec("kill -SEGV $$").exit_code == 139
    assert box.exec(["/no/such/program"]).exit_code == 127
    with pytest.raises(BlastcellError, match="no user named nobody-here"):
        box.exec("true", user="nobody-here")


def test_a_timeout_kills_the_whole_tree_but_an_exit_does_not(boxes):
    box = boxes()
    out(box, "sleep 1001 &")
    result = box.exec("echo begun; setsid sleep 1002 & (sleep 1003 &); sleep 1004", 5)
    assert (result.exit_code, result.timed_out, result.stdout) == (124, True, "begun\n")
    assert out(box, "pgrep -a sleep | cut -d' ' -f3") == "1001"


def test_files_go_in_and_out_whole(boxes):
    box = boxes()
    content = random.Random(1).randbytes(3_000_001)
    box.filesystem.write("/new folder/-é", content)
    assert out(box, "sha256sum <'/new folder/-é'").split()[0] == hashlib.sha256(content).hexdigest()
    assert box.filesystem.read("/new folder/-é") == content
    assert not boxes().filesystem.exists("/new folder")


def test_a_fork_has_memory_processes_and_disk_and_then_goes_its_own_way(boxes):
    parent = boxes()
    out(parent, f"echo memory >/dev/shm/m; echo disk >/d; sync; {COUNTER}")
    child = parent.fork()
    out(child, "echo child >>/d; sync")
    grandchild = child.fork()
    out(parent, "echo parent >>/d")
    assert counts_on(parent)
    assert out(parent, "cat /d") == "disk\nparent"
    noise = {out(box, "head -c 16 /dev/urandom | base64") for box in (parent, child, grandchild)}
    assert len(noise) == 3
    parent.kill()
    child.kill()
    read_cold = "echo 3 >/proc/sys/vm/drop_caches; cat /dev/shm/m /d"
    assert out(grandchild, read_cold) == "memory\ndisk\nchild"
    assert counts_on(grandchild)


def test_a_running_command_survives_a_snapshot_in_parent_and_child(boxes):
    parent = boxes()
    script = "n=0; until [ -e /stop ]; do echo $((n += 1)); sleep .01; done; echo $n >/total"
    chunks = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(parent.exec, script, on_stdout=chunks.append)
        wait_for(lambda: chunks or running.done(), 600)
        children = [parent.fork(), parent.fork()]
        for box in (parent, *children):
            out(box, "touch /stop; until [ -s /total ]; do sleep .1; done")
        heard = running.result().stdout.split()
    assert heard == [str(n + 1) for n in range(int(out(parent, "cat /total")))]


def test_pause_snapshot_and_hibernate(boxes):
    box = boxes()
    out(box, COUNTER)
    box.pause()
    box.resume()
    box.pause()
    with pytest.raises(BlastcellError, match="paused"):
        box.exec("true")
    first, second = box.snapshot(), box.snapshot()
    assert first.info["size_bytes"] < 64 << 20
    box.resume()
    assert counts_on(box)
    assert counts_on(boxes(from_snapshot=second.id))
    first.delete()
    second.delete()

    pids = box.refresh().info["pids"]
    box.hibernate()
    wait_for(lambda: not any(map(is_running, pids)))
    box.wake()
    assert counts_on(box)


def test_the_fake_internet_answers_also_after_a_fork(boxes):
    parent = boxes()
    out(parent, "curl -fsS http://one.example/a")
    child = parent.fork()
    out(child, "curl -fsS http://two.example/b")
    wait_for(lambda: [call["host"] for call in child.traffic()["http"]] == ["two.example"])
    assert [call["host"] for call in parent.traffic()["http"]] == ["one.example"]


@pytest.mark.parametrize(
    ("command", "last_words"),
    [
        ("echo c >/proc/sysrq-trigger", "Kernel panic"),
        ("busybox reboot -f", "reboot: Restarting system"),
        ("busybox poweroff -f", "reboot: "),
        ("busybox halt -f", "reboot: System halted"),
    ],
    ids=["panic", "reboot", "poweroff", "halt"],
)
def test_a_kernel_that_stops_is_an_error_with_its_cause(boxes, command, last_words):
    box = boxes()
    vmm = box.info["pids"][0]
    with pytest.raises(BlastcellError, match="the guest has stopped"):
        box.exec(command, 3600)
    assert box.status == "failed" and last_words in box.info["failure"]
    wait_for(lambda: not is_running(vmm))


def test_a_detonation_is_traced_and_its_disk_compared(blastcell):
    line = blastcell.line("detonate", "--json", "--timeout", "900", ROOT / "examples/dropper.sh")
    report = json.loads(line)
    assert (report["status"], report["verdict"]) == ("complete", "malicious")
    assert any(process["exe"].endswith("/curl") for process in report["processes"])
    assert any(file["change"] == "created" and file["sha256"] for file in report["files"])
    assert report["network"]["dns"] and report["network"]["http"]


@pytest.mark.skipif(
    "BLASTCELL_TEST_BACKEND" not in os.environ, reason="slow; the kvm suite runs it"
)
def test_doctor_tries_and_measures_this_back_end(blastcell, client, check_schema, tmp_path):
    before = blastcell.json("sandbox", "ls"), blastcell.json("job", "ls")
    said = blastcell("doctor", "--full", cwd=tmp_path, status=None)
    assert said.returncode == 0 and "blastcell-doctor.json" in said.stderr, said.stdout
    report = json.loads((tmp_path / "blastcell-doctor.json").read_text())
    checks = {check["name"]: check["status"] for check in report["checks"]}
    assert {checks[name] for name in ("forks", "endings", "detonation", "benchmark")} == {"ok"}
    assert report["host"]["kernel"] == os.uname().release
    bench = check_schema(report["bench"])
    assert bench["environment"]["vmm"] == report["backend"]
    assert report["backend"] == client.request("GET", "/v1/platform")["backend"]
    assert len(bench["ratios"]) == 5 and all(ratio > 0 for ratio in bench["ratios"].values())
    assert (blastcell.json("sandbox", "ls"), blastcell.json("job", "ls")) == before
