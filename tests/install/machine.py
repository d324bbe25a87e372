"""A throwaway Debian system, made from one of the roots of prepare/roots.sh."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support import CACHE, ROOT

UID = 4242


class Machine:
    def __init__(self, pid):
        self._pid = pid

    def __call__(self, script, user="analyst"):
        """Runs a script in the user's home, with a fresh login's variables. Gives its output."""
        enter = ["nsenter", "--target", str(self._pid), "--mount"]
        enter += [f"--pid=/proc/{self._pid}/ns/pid_for_children"]
        become = ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "--reset-env"]
        settings = "export BLASTCELL_ACCEL=tcg BLASTCELL_CACHE=/mnt/cache; cd"
        result = subprocess.run(
            [*enter, *become, "bash", "-eo", "pipefail", "-c", f"{settings}\n{script}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 0, f"{script}\n{result.stdout[-9000:]}\n{result.stderr[-9000:]}"
        return result.stdout.strip()

    def install(self, packages):
        apt = "DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends"
        self(f"{apt} {packages}", "root")

    def clone(self):
        """Makes the user a developer with sudo, git and a clone of our HEAD in ~/blastcell."""
        self.install("git sudo")
        self("echo 'analyst ALL=NOPASSWD: ALL' >/etc/sudoers.d/analyst", "root")
        self("git clone --quiet file:///mnt/blastcell.git")


@contextmanager
def running(codename, scratch, shares):
    """`shares` maps names below /mnt to folders. The cache and our repository are added."""
    repository = scratch / "blastcell.git"
    subprocess.run(
        ["git", "clone", "--quiet", "--no-local", "--bare", ROOT, repository], check=True
    )
    subprocess.run(["chown", "-R", str(UID), repository], check=True)
    shares = shares | {"cache": CACHE, "blastcell.git": repository}
    command = [
        "unshare",
        "--mount",
        "--pid",
        "--kill-child",
        "sh",
        Path(__file__).parent / "boot.sh",
    ]
    command += [CACHE / "roots" / codename, scratch]
    command += [f"{folder}:{name}" for name, folder in shares.items()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as init:
        assert init.stdout.readline() == b"ready\n"
        machine = Machine(init.pid)
        machine(f"useradd --create-home --uid {UID} --shell /bin/bash analyst", "root")
        yield machine
    shutil.rmtree(scratch)
