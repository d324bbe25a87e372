"""The README's first command, on a minimal Debian 12 with a fresh clone."""

import json
import subprocess

import pytest

from tests.install.jobs import JOBS, follow_tutorial
from tests.install.machine import running

pytestmark = pytest.mark.timeout(3 * 3600)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """It reads the compiler cache of this host, which helps if both have the same packages."""
    compiled = subprocess.check_output(["ccache", "--get-config", "cache_dir"], text=True).strip()
    with running("bookworm", tmp_path_factory.mktemp("machine"), {"ccache": compiled}) as started:
        started.clone()
        started(r"""mkdir -p .config/ccache
            printf '%s\n' 'cache_dir = /mnt/ccache' 'temporary_dir = /tmp' 'read_only = true' \
              'stats = false' >.config/ccache/ccache.conf""")
        yield started


def test_scripts_run_installs_builds_and_detonates(machine):
    sample = "blastcell/examples/dropper.sh"
    report = json.loads(machine(f"blastcell/scripts/run detonate --json {sample}"))
    assert (report["status"], report["verdict"]) == ("complete", "malicious")
    assert machine("git -C blastcell status --short") == ""
    assert "Building" not in machine("blastcell/scripts/run --version 2>&1")


def test_what_cmake_installs_needs_no_checkout(machine):
    machine("""blastcell/scripts/run stop; sudo cmake --install blastcell/build
        rm -rf blastcell""")
    assert machine("blastcell run -- echo installed") == "installed"
    machine.install("man-db systemd zsh")
    assert machine("man --where blastcell").startswith("/usr/local/")
    assert machine("zsh -fc 'autoload compinit; compinit -D; print $_comps[blastcell]'")
    assert machine("systemd-analyze verify blastcell.service 2>&1", "root") == ""


@pytest.mark.parametrize("job", JOBS)
def test_each_job_runs_without_the_checkout(machine, job):
    machine("[ ! -e blastcell ]")
    follow_tutorial(machine, job, prefix="/usr/local")
