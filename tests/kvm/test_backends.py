"""The conformance suite on the back ends that need KVM: directly where KVM works, and otherwise on
an emulated host."""

import os
import re
import subprocess
import sys
from functools import cache
from xml.etree import ElementTree

import pytest

from tests.kvm import emulated_host
from tests.support import ROOT
from tests.support.cli import Cli

pytestmark = pytest.mark.timeout(4 * 3600)

SUITE = "tests/e2e/test_conformance.py"
NAMES = re.findall(r"^def (test_\w+)", (ROOT / SUITE).read_text(), re.MULTILINE)
FIRECRACKER = os.environ.get("BLASTCELL_FIRECRACKER")


def suite_script(backend, python, firecracker, results):
    program = firecracker if backend == "firecracker" else "/not/installed"
    return f"""
        export BLASTCELL_ACCEL=auto BLASTCELL_TEST_BACKEND={backend} BLASTCELL_FIRECRACKER={program}
        export BLASTCELL_TEST_HOME={results}.home BLASTCELL_PROBE_SECONDS=120
        {python} -m pytest -vv --color=no --junitxml={results} {SUITE}
        tail -n 100 $BLASTCELL_TEST_HOME/server.log $BLASTCELL_TEST_HOME/probes.json
    """


@pytest.fixture(scope="session")
def outcomes(tmp_path_factory, only_loopback):
    """outcomes(backend) runs the suite once, and gives each test's failure or None."""
    probe = Cli(tmp_path_factory.mktemp("probe"))
    has_kvm = probe.json("doctor")["hardware_isolation"]

    @cache
    def run(backend):
        folder = tmp_path_factory.mktemp(backend)
        if has_kvm:
            script = suite_script(backend, sys.executable, FIRECRACKER, folder / "junit")
            subprocess.run(script, shell=True, cwd=ROOT, check=False)
            junit = (folder / "junit").read_text()
        else:
            script = suite_script(backend, "python3", "/mnt/firecracker", "/tmp/junit")
            junit = emulated_host.run(folder, script + "cat /tmp/junit >/dev/ttyS1", FIRECRACKER)
        cases = ElementTree.fromstring(junit or "<none/>").iter("testcase")
        return {case.get("name"): "".join(case.itertext()) if len(case) else None for case in cases}

    return run


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("backend", ["firecracker", "qemu-kvm"])
def test_conformance(outcomes, backend, name):
    if backend == "firecracker" and not FIRECRACKER:
        pytest.skip("BLASTCELL_FIRECRACKER is not set")
    failure = outcomes(backend).get(name, "the suite did not get that far")
    assert failure is None, failure


def test_a_delegated_cgroup_limits_each_jail(tmp_path, only_loopback):
    script = """exec >/dev/ttyS1
        export BLASTCELL_TEST_CGROUP=/sys/fs/cgroup/user/server
        sh -c 'echo $$ >$BLASTCELL_TEST_CGROUP/cgroup.procs
               exec build/engine/engine_tests --gtest_color=no --gtest_filter=Jail.*'"""
    result = emulated_host.run(tmp_path, script, None)
    assert "[       OK ] Jail.GetsACgroupWhereOneIsDelegated" in result, result
    assert "FAILED" not in result, result
