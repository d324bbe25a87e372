"""The same sources on Debian 13, with its compiler, libraries and QEMU."""

import json
import os

import pytest

from tests.install.machine import UID, running
from tests.support import CACHE

pytestmark = pytest.mark.timeout(3 * 3600)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """Its compiler cache is kept, so that only the first run compiles everything."""
    compiled = CACHE / "roots/trixie.ccache"
    compiled.mkdir(exist_ok=True)
    os.chown(compiled, UID, UID)
    with running("trixie", tmp_path_factory.mktemp("machine"), {"ccache": compiled}) as started:
        started.clone()
        started("CCACHE_DIR=/mnt/ccache blastcell/scripts/run doctor")
        yield started


def test_the_conformance_tests_pass_on_qemu_10(machine):
    assert machine("qemu-system-x86_64 --version").startswith("QEMU emulator version 10.")
    machine.install("python3-jsonschema python3-pytest python3-pytest-timeout")
    tally = machine("cd blastcell; python3 -m pytest -p tests.tally tests/e2e/test_conformance.py")
    assert " passed, 0 failed" in tally and "\n0 passed" not in tally


def test_qemu_10_is_rewound(machine):
    machine.install("python3-jsonschema python3-pytest python3-pytest-timeout")
    machine("cd blastcell; CCACHE_DIR=/mnt/ccache ninja -C build rewind_probe")
    tests = "tests/firmware/test_rewind.py -k 'template and cpus'"
    assert "\n2 passed, 0 failed" in machine(
        f"cd blastcell; python3 -m pytest -p tests.tally {tests}"
    )


def test_a_sample_is_detonated(machine):
    report = json.loads(machine("cd blastcell; scripts/run detonate --json examples/dropper.sh"))
    assert (report["status"], report["verdict"]) == ("complete", "malicious")


def test_every_listed_package_exists(machine):
    names = "scripts/packages/names scripts/packages/*.txt packaging/*.txt"
    assert "Inst " in machine(f"cd blastcell; apt-get --simulate install $({names})")


def test_apparmor_4_accepts_the_profile(machine):
    """That is the release of Ubuntu 24.04. No kernel here has its restriction."""
    machine.install("apparmor")
    programs = "/home/analyst/blastcell/build/libexec"
    machine(f"{programs}/apparmor/install --skip-kernel-load --skip-cache", "root")
    assert f'"{programs}/blastcell-{{' in machine("cat /etc/apparmor.d/blastcell")
    machine(f"ls {programs}/blastcell-{{warden,netsetup,mounter}}")
