"""Fixtures for every test that uses the `blastcell` binary."""

import os
import signal
import socket
import sys
from functools import cache
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "sdk"))

from tests.support.cli import Cli
from tests.support.registry import Registry
from tests.support.schemas import validate

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def only_loopback():
    names = {name for _, name in socket.if_nameindex()}
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if routes:
        pytest.fail(f"guests must not run beside {names - {'lo'}}; use scripts/test")


@pytest.fixture(scope="session")
def blastcell(tmp_path_factory, only_loopback):
    """The CLI (tests/support/cli.py) on the state folder that all tests share, with `base` baked.

    BLASTCELL_TEST_HOME names a folder that keeps its templates from run to run.
    """
    cli = Cli(os.environ.get("BLASTCELL_TEST_HOME") or tmp_path_factory.mktemp("home"))
    cli("stop")
    cli("run", "--", "true")
    yield cli
    cli("stop")


@pytest.fixture(scope="session")
def client(blastcell):
    """An SDK client of the shared server; `client.request` makes any other call."""
    with blastcell.client() as connected:
        yield connected


@pytest.fixture(scope="session")
def copy_home(blastcell, tmp_path_factory):
    """Makes a Cli on a copy of the shared state folder, for tests that stop, kill or configure a
    server. It has `base` baked, or that and `template`, which is then baked only once for all.
    Keyword arguments are variables. The first copy of each kind restarts the shared server."""
    made = []

    @cache
    def model(template):
        blastcell("run", "--template", template, "--", "true")
        return blastcell.copy_to(tmp_path_factory.mktemp("model") / "home")

    def copy(template="base", **settings):
        made.append(model(template).copy_to(tmp_path_factory.mktemp("own") / "home", **settings))
        return made[-1]

    model("base")
    yield copy
    for cli in made:
        cli("stop")


@pytest.fixture
def own(copy_home):
    """A Cli on a state folder of this test's own, with `base` baked."""
    cli = copy_home()
    yield cli
    cli("stop")


@pytest.fixture
def empty(tmp_path, only_loopback):
    """A Cli on a state folder that does not exist yet."""
    cli = Cli(tmp_path / "home")
    yield cli
    cli("stop")


@pytest.fixture
def registry():
    """Its `env` points the command at it."""
    with Registry() as server:
        yield server


@pytest.fixture(scope="session")
def check_schema():
    """check_schema(report) validates it against the schema of its `kind`, and returns it."""
    return validate
