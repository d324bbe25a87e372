"""What a sample sees when it looks for a lab, on both tiers."""

import base64
import json
import uuid

import pytest

from tests.support.detonation import TOOLS, files, signatures

TIERS = pytest.mark.parametrize("tier", ["fast", "deep"])
SHY = """grep -q hypervisor /proc/cpuinfo && exit
    curl -s http://payload.example/ >/dev/null"""


@TIERS
def test_the_machine_has_a_past_and_an_identity_of_its_own(detonate, tier):
    script = """cut -d . -f 1 /proc/uptime; ls /dev/disk/by-uuid
        blkid -p -o value -s UUID "$(findmnt -no SOURCE /)"; grep -c hpet_timer /proc/modules
        cat /sys/class/net/eth0/address"""
    reports = [detonate(script, "--user", "root", "--tier", tier, "--seed", n) for n in (1, 2)]
    for report in reports:
        uptime, link, serial, modules, mac = report["run"]["stdout"].split()
        environment = report["environment"]
        assert int(uptime) > 9 * 86400
        assert link == serial == str(uuid.UUID(environment["volume_serial"]))
        assert (modules, mac, report["files"]) == ("0", environment["mac"], [])
        assert 1 <= environment["window_ms"] / environment["timeout_ms"] <= 1.1
    for name in ("volume_serial", "window_ms", "mac", "machine_id"):
        assert reports[0]["environment"][name] != reports[1]["environment"][name]


def test_the_user_is_logged_in_and_types_but_is_not_reported(detonate):
    script = """who; seen=$(stat -c %X /dev/pts/0); echo $(($(date +%s) - seen))
        until [ "$(stat -c %X /dev/pts/0)" != "$seen" ]; do sleep 2; done"""
    report = detonate(script, "--real-sleeps")
    login, idle = report["run"]["stdout"].splitlines()
    assert login.split()[:2] == ["user", "pts/0"]
    assert 0 <= int(idle) < 120
    assert (report["verdict"], report["files"]) == ("no_findings", [])
    assert {process["origin"] for process in report["processes"]} == {"sample"}


def test_nothing_in_the_guest_has_the_labs_name(detonate):
    script = """cat /proc/[0-9]*/{cmdline,comm,cgroup} /proc/{cmdline,mounts,modules}; env
        ls -R /dev /run /usr/lib/startup /sys/fs/cgroup | tr -d '\\n'"""
    seen = detonate(script, name="look")["run"]["stdout"].lower()
    assert "cron" in seen
    assert [word for word in ("blastcell", "agent", "sandbox", "tracer") if word in seen] == []


def test_the_deep_tier_is_a_pc_and_skips_sleeps(detonate):
    script = """cat /sys/class/dmi/id/{sys_vendor,product_name} /sys/block/sda/device/model
        for name in ahci e1000e xhci_hcd; do ls -d /sys/bus/pci/drivers/$name/0* | wc -l; done
        grep -ci 'hypervisor\\|qemu' /proc/cpuinfo
        sleep 900; curl -s https://late.example/ >/dev/null; echo made >/tmp/made"""
    report = detonate(script, "--tier", "deep")
    assert [line.strip() for line in report["run"]["stdout"].splitlines()] == [
        *("Dell Inc.", "OptiPlex 7060", "Samsung SSD 860"),
        *("1", "1", "1", "0"),
    ]
    assert (report["environment"]["tier"], report["environment"]["board"]) == ("deep", "q35")
    assert (report["status"], report["network"]["http"][0]["host"]) == ("complete", "late.example")
    assert report["trace"]["skipped_ms"] > 800_000
    assert detonate.content(files(report)["/tmp/made"]) == b"made\n"


def test_auto_escalates_a_sample_that_checks_for_a_vm(detonate):
    report = detonate(SHY, "--tier", "auto")
    first = report["first_run"]
    assert report["escalation"] == "it checked for a virtual machine"
    assert (first["environment"]["tier"], report["environment"]["tier"]) == ("fast", "deep")
    assert first["environment"]["seed"] == report["environment"]["seed"]
    assert first["network"]["http"] == []
    assert report["network"]["http"][0]["host"] == "payload.example"
    assert any("payload.example" in fact for fact in first["differences"]["only_in_main"])
    assert signatures(first) == {"vm-check"}
    assert json.loads((detonate.out / "first-run/report.json").read_text()) == first
    assert b"payload.example" in (detonate.out / "capture.pcap").read_bytes()
    assert b"payload.example" not in (detonate.out / "first-run/capture.pcap").read_bytes()


def test_auto_escalates_a_sample_that_does_nothing_and_no_other(detonate):
    assert "changed no file" in detonate("true", "--tier", "auto")["escalation"]
    busy = detonate("echo x >/tmp/x", "--tier", "auto")
    assert (busy["environment"]["tier"], "first_run" in busy) == ("fast", False)


def test_a_share_of_a_queue_gets_long_deep_runs(detonate):
    flags = ("--deep-share", 50, "--timeout", 300, "--long-timeout", 900)
    # The draw follows from the seed, and these two fall on either side.
    environments = [detonate("true", *flags, "--seed", seed)["environment"] for seed in (4, 0)]
    assert [(e["drawn"], e["tier"], e["timeout_ms"]) for e in environments] == [
        (True, "deep", 900_000),
        (False, "fast", 300_000),
    ]


@pytest.mark.parametrize(
    ("tier", "user", "seen"),
    [
        ("fast", "root", ["qemu", "qemu"]),
        ("deep", "user", ["none", ""]),
        ("deep", "root", ["vm-other", ""]),
    ],
)
def test_what_the_usual_tools_see(detonate, tier, user, seen):
    script = """cd /tmp; tail -n +4 "$0" | base64 -d | tar -xz
        LD_LIBRARY_PATH=. ./systemd-detect-virt; PATH=$PATH:/tmp sh virt-what | xargs; exit"""
    tools = base64.b64encode((TOOLS / "detectors.tar.gz").read_bytes()).decode()
    report = detonate(f"{script}\n{tools}", "--tier", tier, "--user", user)
    assert report["run"]["stdout"].splitlines() == seen
