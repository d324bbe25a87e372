"""Every test here has a server of its own, and a cap on its memory and time.

The caps are far above what is needed. They tell a bounded cost from one that runs away.
"""

import os
import resource
import signal
import threading
from contextlib import contextmanager
from functools import partial

import pytest

from tests.support import peak_memory
from tests.support.server import serving

MEMORY = 768 << 20


@contextmanager
def capped(cli, env=None):
    """An rlimit would also bind the guests, so the server is watched, and killed past the cap."""
    with serving(cli, "--rate", 1_000_000, env=env) as server:
        pid, done = cli.json("start")["pid"], threading.Event()

        def watch():
            while not done.wait(0.05):
                if peak_memory(pid) > MEMORY:
                    return os.kill(pid, signal.SIGKILL)

        (watcher := threading.Thread(target=watch)).start()
        try:
            yield server
        finally:
            done.set()
            watcher.join()
        assert peak_memory(pid) <= MEMORY
        assert server.call("GET", "/v1/jobs?limit=1").status == 200


@pytest.fixture(autouse=True, scope="session")
def many_descriptors():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


@pytest.fixture
def cap():
    return capped


@pytest.fixture
def bare(empty):
    """A capped server without a template."""
    with capped(empty) as server:
        yield server


@pytest.fixture
def lab(own):
    """A capped server that can start guests."""
    with capped(own) as server:
        yield server


@pytest.fixture
def refusal(bare):
    """Runs the CLI, under the same cap, and gives the message with which it exits."""
    limit = partial(resource.setrlimit, resource.RLIMIT_DATA, (MEMORY, MEMORY))
    return lambda *words: bare.cli(*words, status=2, preexec_fn=limit).stderr


@pytest.fixture
def set_clock(tmp_path):
    """Writes the setting that libfaketime reads."""

    def write(setting):
        (tmp_path / "clock.new").write_text(setting)
        (tmp_path / "clock.new").replace(tmp_path / "clock")

    write("+0")
    return write
