"""The conformance suite on the back ends that need KVM: directly where KVM works, and otherwise on
an emulated host."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from xml.etree import ElementTree

import pytest

from tests.kvm import emulated_host
from tests.support import ROOT
from tests.support.cli import Cli
from tests.support.engines import find_weed

pytestmark = pytest.mark.timeout(4 * 3600)

SUITE = "tests/e2e/test_conformance.py"
ROOT_SUITE = "tests/kvm/firecracker_as_root.py"
FIRECRACKER = shutil.which(os.environ.get("BLASTCELL_FIRECRACKER", "firecracker"))
needs_firecracker = pytest.mark.skipif(
    not FIRECRACKER, reason="put `firecracker` on PATH, or set BLASTCELL_FIRECRACKER"
)


def names_in(suite):
    return re.findall(r"^def (test_\w+)", (ROOT / suite).read_text(), re.MULTILINE)


def assert_passed(junit, name):
    """With each of its parameters. A skip is no pass."""
    cases = ElementTree.fromstring(junit or "<none/>").iter("testcase")
    cases = [case for case in cases if case.get("name").partition("[")[0] == name]
    assert cases, "the suite did not get that far"
    assert not any(map(len, cases)), "\n".join("".join(case.itertext()) for case in cases)


def suite_script(backend, python, firecracker, results, suite=SUITE):
    program = firecracker if backend == "firecracker" else "/not/installed"
    return f"""
        export BLASTCELL_ACCEL=auto BLASTCELL_TEST_BACKEND={backend} BLASTCELL_FIRECRACKER={program}
        export BLASTCELL_TEST_HOME={results}.home BLASTCELL_PROBE_SECONDS=120
        {python} -m pytest -vv --color=no --durations=0 --junitxml={results} {suite}
        tail -n 100 $BLASTCELL_TEST_HOME/server.log $BLASTCELL_TEST_HOME/probes.json
    """


@pytest.fixture(scope="session")
def outcomes(tmp_path_factory, only_loopback):
    """outcomes(backend) runs the suite once, and gives its results as JUnit's XML."""
    probe = Cli(tmp_path_factory.mktemp("probe"))
    has_kvm = probe.json("doctor")["hardware_isolation"]

    @cache
    def run(backend):
        folder = tmp_path_factory.mktemp(backend)
        if has_kvm:
            script = suite_script(backend, sys.executable, FIRECRACKER, folder / "junit")
            subprocess.run(script, shell=True, cwd=ROOT, check=False)
            return (folder / "junit").read_text()
        script = suite_script(backend, "python3", "/mnt/firecracker", "/tmp/junit")
        return emulated_host.run(folder, script + "cat /tmp/junit >/dev/ttyS1", FIRECRACKER)

    return run


@pytest.mark.parametrize("name", names_in(SUITE))
@pytest.mark.parametrize(
    "backend", [pytest.param("firecracker", marks=needs_firecracker), "qemu-kvm"]
)
def test_conformance(outcomes, backend, name):
    assert_passed(outcomes(backend), name)


@pytest.fixture(scope="session")
def outcomes_as_root(tmp_path_factory, only_loopback):
    """As in a container: KVM is only for a group, and root may not mount."""
    script = """chown :4242 /dev/kvm; chmod 660 /dev/kvm
        python() { setpriv --bounding-set -sys_admin,-sys_ptrace python3 "$@"; }"""
    script += suite_script("firecracker", "python", "/mnt/firecracker", "/tmp/junit", ROOT_SUITE)
    script += "cat /tmp/junit >/dev/ttyS1"
    servers = [shutil.which("nats-server"), find_weed()]
    return emulated_host.run(tmp_path_factory.mktemp("root"), script, FIRECRACKER, "root", servers)


@needs_firecracker
@pytest.mark.parametrize("name", names_in(ROOT_SUITE))
def test_firecracker_as_root(outcomes_as_root, name):
    assert_passed(outcomes_as_root, name)


def test_a_delegated_cgroup_limits_each_jail(tmp_path, only_loopback):
    script = """exec >/dev/ttyS1
        export BLASTCELL_TEST_CGROUP=/sys/fs/cgroup/user/server
        sh -c 'echo $$ >$BLASTCELL_TEST_CGROUP/cgroup.procs
               exec build/engine/engine_tests --gtest_color=no --gtest_filter=Jail.*'"""
    result = emulated_host.run(tmp_path, script, None)
    assert "[       OK ] Jail.GetsACgroupWhereOneIsDelegated" in result, result
    assert "[       OK ] Jail.IsTheSameWithoutClone3" in result, result
    assert "FAILED" not in result, result
