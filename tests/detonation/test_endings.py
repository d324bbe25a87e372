"""The hostile endings that take too long for the default tests, and runs that go on."""

import json

from tests.support import wait_for
from tests.support.detonation import commands, files, signatures


def test_a_frozen_agent_is_a_lost_guest(detonate):
    script = """echo kept >/root/before; sync; cd /sys/fs/cgroup
        mkdir ice; echo $PPID >ice/cgroup.procs; echo 1 >ice/cgroup.freeze"""
    report = detonate(script, "--user", "root", "--timeout", 15)
    assert (report["run"]["ending"], report["status"]) == ("guest_lost", "incomplete")
    assert report["verdict"] != "no_findings"
    assert detonate.content(files(report)["/root/before"]) == b"kept\n"


def test_a_wiped_disk_keeps_the_trace(detonate):
    script = "echo x >/root/before; dd if=/dev/zero of=/dev/vda bs=1M count=40 oflag=direct"
    report = detonate(script, "--user", "root")
    assert (report["verdict"], report["status"]) == ("malicious", "incomplete")
    assert files(report)["/root/before"]["change"] == "created"


def test_deleting_the_system_is_reported(detonate):
    report = detonate("rm -rf /etc /home /usr/bin", "--user", "root")
    assert "mass-destruction" in signatures(report)
    assert files(report)["/usr/bin/rm"]["change"] == "deleted"


def test_a_fork_bomb_harms_nothing(detonate):
    report = detonate("f() { f | f & }; f; while :; do :; done", "--timeout", 30)
    assert report["verdict"] != "no_findings"
    assert len(report["processes"]) > 20
    assert detonate("true")["verdict"] == "no_findings"


def test_a_dead_guests_journal_is_replayed(detonate):
    # Syncing one file commits the journal without writing the metadata to its place.
    script = "mkdir /new; echo kept >/new/file; sync /new/file; echo b >/proc/sysrq-trigger"
    report = detonate(script, "--user", "root")
    assert report["run"]["ending"] == "guest_lost"
    assert files(report)["/new/file"]["source"] == "disk"
    assert detonate.content(files(report)["/new/file"]) == b"kept\n"


def test_a_run_can_be_finished_early(blastcell, tmp_path):
    (sample := tmp_path / "sample").write_text("while :; do :; done")
    job = blastcell.line("detonate", sample, "--timeout", 3000, "--detach")
    wait_for(lambda: job in json.dumps(blastcell.json("sandbox", "ls")))
    blastcell("job", "finish", job)
    with blastcell.client() as client:
        wait_for(lambda: client.request("GET", f"/v1/jobs/{job}")["state"] == "done")
        report = client.request("GET", f"/v1/jobs/{job}/report")
    assert "finished on request" in report["reasons"][0]


def test_persistence_is_followed_past_a_reboot(detonate):
    script = """echo '@reboot uname -r' | crontab -
        printf '#!/bin/sh\\nuname -m\\n' >/etc/rc.local; chmod +x /etc/rc.local"""
    report = detonate(script, "--user", "root", "--reboot")
    assert {"uname -r", "uname -m"} <= set(commands(report))
    assert (report["status"], report["reboot"]["ending"]) == ("complete", "exited")


def test_the_guest_is_kept_and_has_the_seeds_identity(detonate, blastcell):
    report = detonate("echo left >/tmp/mark", "--keep", 600, "--seed", 5)
    shown = ("/tmp/mark", "/etc/machine-id", "/sys/class/net/eth0/address")
    words = blastcell.line("sandbox", "exec", report["kept_sandbox"], "--", "cat", *shown).split()
    blastcell("sandbox", "rm", report["kept_sandbox"])
    assert words == ["left", report["environment"]["machine_id"], report["environment"]["mac"]]
    again = detonate("hostname", "--seed", 5)
    assert again["run"]["stdout"].strip() == report["environment"]["hostname"]


def test_the_name_that_the_template_had_is_still_the_guests_own(detonate, blastcell):
    baked = blastcell.line("run", "--template", "persona", "--", "cat", "/etc/hostname")
    report = detonate(f"getent ahostsv4 {baked}")
    assert report["run"]["stdout"].startswith("127.0.1.1 ") and report["network"]["dns"] == []


def test_memory_is_kept_as_the_sample_exits(detonate):
    report = detonate(r"x=$'only-\x69n-memory'", "--memory")
    assert b"only-in-memory" in detonate.content(report["memory"]["processes"][0])
    assert b"only-in-memory" in (detonate.out / report["memory"]["image"]).read_bytes()


def test_a_memfd_payload_is_kept(detonate):
    report = detonate(b"import os\nos.write(os.memfd_create('stage'), b'payload')")
    assert detonate.content(files(report)["/memfd:stage"]) == b"payload"


def test_programs_and_traffic_are_told_while_it_runs(blastcell, tmp_path):
    (sample := tmp_path / "sample").write_text("curl -s http://live.example/a; while :; do :; done")
    job = blastcell.line("detonate", sample, "--timeout", 3000, "--detach")
    with blastcell.client() as client:
        path = f"/v1/jobs/{job}"
        wait_for(lambda: client.request("GET", path).get("progress", "").startswith("network: GET"))
        blastcell("job", "finish", job)
        wait_for(lambda: client.request("GET", path)["state"] == "done")
        log = client.request("GET", path)["log"]
    assert {"network: dns live[.]example", "network: GET live[.]example/a"} <= set(log)
    assert len([line for line in log if line.startswith("process: ")]) == 2
