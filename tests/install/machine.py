"""A throwaway Debian system, made from one of the roots of prepare/roots.sh."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support import CACHE, ROOT, wait_for

UID = 4242


class Machine:
    def __init__(self, starter):
        self._starter, self._pid = starter, starter.pid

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

    @contextmanager
    def under_systemd(self):
        """Boots it, in a cgroup of its own. The machine ends with the block."""
        self.install("systemd")
        mounts = subprocess.check_output(["findmnt", "-nt", "cgroup2", "-o", "TARGET"], text=True)
        ours = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip()
        (cgroup := Path(mounts.split()[0] + ours, f"machine-{self._pid}")).mkdir()
        first = Path(f"/proc/{self._pid}/task/{self._pid}/children").read_text()
        try:
            (cgroup / "cgroup.procs").write_text(first)
            self._starter.stdin.write(b"boot\n")
            self._starter.stdin.flush()
            self("until systemctl is-active basic.target; do sleep 0.1; done", "root")
            yield
        finally:
            self._starter.kill()
            wait_for(lambda: "populated 0" in (cgroup / "cgroup.events").read_text())
            for folder, _, _ in os.walk(cgroup, topdown=False):
                os.rmdir(folder)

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
        machine = Machine(init)
        machine(f"useradd --create-home --uid {UID} --shell /bin/bash analyst", "root")
        yield machine
    shutil.rmtree(scratch)
