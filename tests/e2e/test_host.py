"""What the host must offer, and who may use it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support import BINARY, BUILD, CACHE, ROOT


def test_doctor_says_what_isolation_there_is(empty):
    report = empty.json("doctor", env={"BLASTCELL_ACCEL": "tcg"})
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ready"] and report["backend"] == "qemu-tcg" and not report["hardware_isolation"]
    assert checks["jail"]["status"] == checks["network"]["status"] == "ok"
    assert checks["isolation"]["status"] == "warning" and "TCG" in checks["isolation"]["detail"]


@pytest.mark.parametrize(
    ("version", "status", "said"),
    [
        ("1.15.0", "warning", "known faults"),
        ("1.15.1", "warning", "no more security fixes"),
        ("1.16.0", "warning", "known faults"),
        ("1.16.1", "ok", "1.16.1"),
        ("1.100.0", "ok", "1.100.0"),
    ],
)
def test_doctor_knows_faulty_firecracker_releases(empty, tmp_path, version, status, said):
    program = tmp_path / "firecracker"
    program.write_text(f"#!/bin/sh\necho Firecracker v{version}\n")
    program.chmod(0o755)
    settings = {"BLASTCELL_ACCEL": "tcg", "BLASTCELL_FIRECRACKER": str(program)}
    checks = {check["name"]: check for check in empty.json("doctor", env=settings)["checks"]}
    assert checks["firecracker"]["status"] == status and said in checks["firecracker"]["detail"]
    assert ("sha256sum -c" in checks["firecracker"]["fix"]) == (status == "warning")


def test_requiring_kvm_stops_an_emulated_run(empty):
    settings = {"BLASTCELL_ACCEL": "tcg", "BLASTCELL_REQUIRE_KVM": "1"}
    assert "hardware isolation is required" in empty("doctor", env=settings, status=3).stdout
    assert "hardware isolation" in empty("run", "--", "true", env=settings, status=125).stderr


def test_without_namespaces_nothing_runs(own):
    script = """echo 0 >/proc/sys/user/max_user_namespaces
        "$BLASTCELL_BIN" doctor --full --out "$BLASTCELL_HOME/doctor.json"
        "$BLASTCELL_BIN" run -- echo ran; echo "status $?"
        "$BLASTCELL_BIN" stop"""
    # The limit belongs to this new user namespace alone.
    command = ["unshare", "--map-root-user", "sh", "-c", script]
    output = subprocess.run(
        command, env=own.env, capture_output=True, text=True, check=False
    ).stdout
    assert "echo user/max_user_namespaces=15000" in output and "status 125" in output
    report = json.loads((own.home / "doctor.json").read_text())
    assert not report["ready"] and report["host"]["kernel"] and "bench" not in report
    assert "ran" not in output.splitlines()


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test already runs as an ordinary user")
def test_an_ordinary_user_can_bake_and_detonate(blastcell, tmp_path):
    """In a mount namespace with a /dev of its own, since a host may keep /dev/net/tun for root."""
    script = f"""
        mount -t tmpfs x /mnt; cd /mnt; mkdir build cache examples state
        mount --bind {BUILD} build; mount --bind {CACHE} cache
        mount --bind {ROOT}/examples examples
        mount --bind {tmp_path} state; chown 4242 state
        mount -t tmpfs -o mode=755 x /dev; mkdir /dev/net; ln -s /proc/self/fd /dev/fd
        mknod -m 666 /dev/null c 1 3; mknod -m 666 /dev/urandom c 1 9
        mknod -m 666 /dev/net/tun c 10 200
        export HOME=/mnt/state BLASTCELL_HOME=/mnt/state/home BLASTCELL_CACHE=/mnt/cache
        exec setpriv --reuid 4242 --regid 4242 --clear-groups sh -ec '
            trap "build/blastcell stop >&2" EXIT
            build/blastcell doctor >&2
            build/blastcell detonate --json examples/dropper.sh'"""
    report = json.loads(subprocess.check_output(["unshare", "--mount", "sh", "-ec", script]))
    assert (report["status"], report["verdict"]) == ("complete", "malicious")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has capabilities to give up")
def test_root_needs_no_sys_admin_and_is_told_what_it_does_need(own):
    def without(capabilities, *words):
        command = ["setpriv", "--bounding-set", capabilities, BINARY, "--json", *words]
        said = subprocess.run(command, env=own.env, capture_output=True, check=False)
        return json.loads(said.stdout)

    box = without("-sys_admin,-sys_ptrace", "sandbox", "create")
    assert "Uid:\t65534\t" in Path(f"/proc/{box['pids'][0]}/status").read_text()
    assert without("-sys_admin,-sys_ptrace", "sandbox", "snapshot", box["id"])["size_bytes"] > 0
    checks = {check["name"]: check for check in without("-setuid,-setfcap", "doctor")["checks"]}
    assert checks["capabilities"]["detail"] == "root lacks SETUID, SETFCAP"
