"""What the host must offer, and who may use it."""

import json
import os
import subprocess

import pytest

from tests.support import BUILD, CACHE, ROOT


def test_doctor_says_what_isolation_there_is(empty):
    report = empty.json("doctor", env={"BLASTCELL_ACCEL": "tcg"})
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ready"] and report["backend"] == "qemu-tcg" and not report["hardware_isolation"]
    assert checks["jail"]["status"] == checks["network"]["status"] == "ok"
    assert checks["isolation"]["status"] == "warning" and "TCG" in checks["isolation"]["detail"]


@pytest.mark.parametrize(("version", "status"), [("1.15.0", "warning"), ("1.15.1", "ok")])
def test_doctor_knows_faulty_firecracker_releases(empty, tmp_path, version, status):
    program = tmp_path / "firecracker"
    program.write_text(f"#!/bin/sh\necho Firecracker v{version}\n")
    program.chmod(0o755)
    settings = {"BLASTCELL_ACCEL": "tcg", "BLASTCELL_FIRECRACKER": str(program)}
    checks = {check["name"]: check for check in empty.json("doctor", env=settings)["checks"]}
    assert checks["firecracker"]["status"] == status
    assert ("sha256sum -c" in checks["firecracker"]["fix"]) == (status == "warning")


def test_requiring_kvm_stops_an_emulated_run(empty):
    settings = {"BLASTCELL_ACCEL": "tcg", "BLASTCELL_REQUIRE_KVM": "1"}
    assert "hardware isolation is required" in empty("doctor", env=settings, status=3).stdout
    assert "hardware isolation" in empty("run", "--", "true", env=settings, status=125).stderr


def test_without_namespaces_nothing_runs(own):
    script = """echo 0 >/proc/sys/user/max_user_namespaces
        "$BLASTCELL_BIN" doctor; "$BLASTCELL_BIN" run -- echo ran; echo "status $?"
        "$BLASTCELL_BIN" stop"""
    # The limit belongs to this new user namespace alone.
    command = ["unshare", "--map-root-user", "sh", "-c", script]
    output = subprocess.run(
        command, env=own.env, capture_output=True, text=True, check=False
    ).stdout
    assert "sysctl -w user/max_user_namespaces" in output and "status 125" in output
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
