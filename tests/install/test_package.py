"""The Debian package and the wheel, on a minimal Debian 12 that has never seen the checkout.

The tests share one machine, and those that install more come after those that need nothing more.
"""

import json

import pytest

from tests.install.jobs import JOBS, follow_tutorial

HELLO = "import blastcell\nwith blastcell.Sandbox.create() as box: print(box.exec('id -un').stdout)"


@pytest.mark.parametrize("job", JOBS)
def test_an_ordinary_user_runs_each_job(machine, job):
    checks = json.loads(machine("blastcell doctor --json"))["checks"]
    assert {c["name"]: c["status"] for c in checks}["template tools"] == "ok"
    if job == "firmware":
        machine.install("$(dpkg-deb --field /mnt/packages/*.deb Recommends | tr -d ,)")
    follow_tutorial(machine, job)


def test_the_wheel_drives_the_installed_command(machine):
    machine.install("python3-venv")
    machine("python3 -m venv wheel; wheel/bin/pip install --no-index /mnt/packages/*.whl")
    assert machine(f'wheel/bin/python -c "{HELLO}"') == "root"


def test_the_sdk_installs_from_a_git_url(machine):
    # With no network, pip has to build with Debian's setuptools.
    machine.install("git python3-venv python3-setuptools python3-wheel")
    machine("""python3 -m venv --system-site-packages git
        git/bin/pip install --no-build-isolation git+file:///mnt/blastcell.git#subdirectory=sdk""")
    assert machine(f'git/bin/python -c "{HELLO}"') == "root"


def test_every_command_has_a_sound_man_page(machine):
    machine.install("man-db")
    commands = machine("blastcell complete -- ''").split()
    assert "detonate" in commands
    for page in ["blastcell", *(f"blastcell-{command}" for command in commands)]:
        assert machine(f"man --warnings {page} 2>&1 >/dev/null") == ""
    assert "--tier fast|deep|auto" in machine("man blastcell-detonate")


@pytest.mark.parametrize(
    ("packages", "script"),
    [
        (
            "bash-completion",
            """set +e; . /usr/share/bash-completion/bash_completion; _completion_loader blastcell
            COMP_WORDS=(blastcell sandbox hib) COMP_CWORD=2
            $(complete -p blastcell | grep -oP -- '-F \\K\\S+'); echo $COMPREPLY""",
        ),
        ("fish", """fish -c 'complete --do-complete "blastcell sandbox hib"'"""),
        (
            "zsh",
            """zsh -fc 'autoload compinit; compinit -D; compadd() { print ${(P)2} }
            words=(blastcell sandbox hib) CURRENT=3; $_comps[blastcell]'""",
        ),
    ],
    ids=["bash", "fish", "zsh"],
)
def test_shells_complete_commands(machine, packages, script):
    machine.install(packages)
    assert machine(script) == "hibernate"


def test_systemd_accepts_the_units(machine):
    machine.install("systemd man-db")
    units = "blastcell.service blastcell-api.service blastcell-worker.service"
    assert machine(f"systemd-analyze verify {units} 2>&1", "root") == ""


def test_purging_leaves_only_the_state(machine):
    machine("blastcell stop")
    machine("apt-get -qq purge blastcell", "root")
    assert machine("find /usr /etc -iname '*blastcell*'", "root") == ""
