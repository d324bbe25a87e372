"""The `blastcell` command, bound to one state folder."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from blastcell import Client

from tests.support import BINARY, ROOT, is_running, wait_for


class Cli:
    def __init__(self, home, **settings):
        self.home = Path(home)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("BLASTCELL_API")}
        self.env = (
            inherited | {"BLASTCELL_HOME": str(home), "BLASTCELL_BIN": str(BINARY)} | settings
        )

    def _command(self, words, env, options):
        words = [word if isinstance(word, bytes) else str(word) for word in words]
        defaults = {"cwd": ROOT, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        if options.get("text", True):
            defaults |= {"text": True, "errors": "backslashreplace"}
        command = {"args": [self.env["BLASTCELL_BIN"], *words], "env": self.env | (env or {})}
        return command | defaults | options

    def __call__(self, *words, status=0, env=None, **options):
        """Runs it, and checks the exit status unless that is None. Options are subprocess.run's."""
        result = subprocess.run(**self._command(words, env, options), check=False)
        if status is not None:
            assert result.returncode == status, (
                f"{words} exited with {result.returncode}\n{result.stdout}\n{result.stderr}"
            )
        return result

    def line(self, *words, **options):
        return self(*words, **options).stdout.strip()

    def json(self, *words, **options):
        return json.loads(self("--json", *words, **options).stdout)

    @contextmanager
    def spawn(self, *words, env=None, **options):
        """Runs it in the background, and kills it afterwards if need be."""
        with subprocess.Popen(**self._command(words, env, options)) as process:
            try:
                yield process
            finally:
                process.kill()

    def client(self):
        """An SDK client of this state folder's private server."""
        return Client(environment=self.env)

    def kill_server(self):
        pid = self.json("start")["pid"]
        os.kill(pid, signal.SIGKILL)
        # A child that it has just forked holds its socket for a moment longer.
        wait_for(lambda: not is_running(pid) and not self._answers_in_name_of(pid))

    def _answers_in_name_of(self, pid):
        folder = os.open(self.home, os.O_PATH)
        try:
            with socket.socket(socket.AF_UNIX) as line:
                if line.connect_ex(f"/proc/self/fd/{folder}/api.sock") != 0:
                    return False
                peer = line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED)
                return peer == pid
        finally:
            os.close(folder)

    def copy_to(self, home, **settings):
        """A second state folder with what this one has stored, but none of its jobs or keys."""

        def link_or_copy(source, target):
            # What is large is immutable, and so can be shared.
            if os.path.getsize(source) > 1 << 20:
                try:
                    return os.link(source, target)
                except OSError:
                    pass
            return shutil.copy2(source, target)

        self("stop")
        skipped = shutil.ignore_patterns("*.sock", "*.log", "scratch", "jobs", "*.db*", "*.sqlite*")
        shutil.copytree(self.home, home, ignore=skipped, copy_function=link_or_copy)
        for name in [*self.home.glob("*.db"), *self.home.glob("*.sqlite")]:
            with (
                closing(sqlite3.connect(name)) as old,
                closing(sqlite3.connect(home / name.name)) as new,
            ):
                old.backup(new)
                new.execute("DELETE FROM records WHERE kind IN ('job', 'key')")
                new.commit()
        return Cli(home, **settings)
