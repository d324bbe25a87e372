"""Acts that leave nothing on the disk, so that only the tracer can show them."""

import pytest

from tests.support.detonation import files, signatures

ACTS = b"""import os, socket, stat, struct
with open("/var/log/auth.log", "a") as log:
    os.ftruncate(log.fileno(), 0)
os.mknod("/dev/shm/disk", stat.S_IFBLK | 0o600, os.makedev(254, 0))
socket.socket(socket.AF_INET, socket.SOCK_DGRAM).bind(("0.0.0.0", 5353))
socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP)
copy = os.open("/tmp/copy", os.O_CREAT | os.O_WRONLY)
os.setxattr(copy, "security.capability", struct.pack("<5I", 0x2000001, 1 << 21, 0, 0, 0))
with open("/proc/self/comm", "w") as name:
    name.write("kswapd0")
open("/etc/hostname").read()
"""


@pytest.mark.parametrize("tier", ["fast", "deep"])
def test_the_tracer_sees_each_act_on_both_kernels(detonate, tier):
    report = detonate(ACTS, "--user", "root", "--tier", tier)
    seen = {s["id"]: [line["text"] for line in s["evidence"]] for s in report["signatures"]}
    assert seen == {
        "log-wiping": ["truncated /var/log/auth.log", "modified /var/log/auth.log"],
        "listening-port": ["listened on udp port 5353"],
        "raw-packets": ["asked for a raw socket of protocol 6"],
        "file-capability": ["called fsetxattr on /tmp/copy to set security.capability"],
        "false-name": ["named itself kswapd0"],
    }
    assert files(report)["/dev/shm/disk"]["type"] == "special"
    assert "/etc/hostname" in [read["path"] for read in report["reads"]]


@pytest.mark.parametrize("command", ["0x01234567", "0x4321FEDC"], ids=["restart", "power off"])
def test_a_reboot_that_succeeds_is_seen(detonate, command):
    script = f"import ctypes\nctypes.CDLL(None).reboot({command})".encode()
    assert "system-shutdown" in signatures(detonate(script, "--user", "root", "--timeout", 20))


def test_the_tree_names_the_program_behind_a_false_name(detonate, blastcell, tmp_path):
    (sample := tmp_path / "sample.sh").write_text("#!/bin/bash\n(exec -a /usr/bin/top sleep 1)\n")
    assert "/usr/bin/sleep 1  (calls itself /usr/bin/top)" in blastcell("detonate", sample).stdout


def test_the_ordinary_forms_of_these_acts_raise_no_alarm(detonate):
    script = """timeout 0.1 sleep 5; sleep 5 & kill $!; pkill -HUP -x atd; ping -c 1 127.0.0.1
        mkfifo /tmp/pipe; cp -a /etc/skel /tmp/; perl -e '$0 = "worker: idle"'; bash -lc :
        systemctl daemon-reload"""
    report = detonate(script, "--user", "root")
    assert (report["verdict"], signatures(report) - {"backdated-file"}) == ("no_findings", set())
    assert [p["alias"] for p in report["processes"] if "alias" in p] == ["worker: idle"]


SWALLOWS = b"import os\ntry:\n    os.execvp('deno', ['deno'])\nexcept OSError:\n    pass"
ASKS = b'#!/bin/sh\nif [ "$(command -v deno)" ]; then deno run.js; else env true; fi'


@pytest.mark.parametrize("sample", ["deno run.js; true", "deno run.js 2>/dev/null; true", SWALLOWS])
def test_a_missing_program_is_a_reason_for_doubt(detonate, sample):
    assert detonate(sample)["verdict"] == "inconclusive"


def test_a_sample_that_asks_first_does_without_it(detonate):
    assert detonate(ASKS)["verdict"] == "no_findings"
