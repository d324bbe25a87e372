import os

import pytest

from tests.install.machine import running
from tests.support import BUILD


@pytest.fixture(scope="session", autouse=True)
def as_root(only_loopback):
    if os.geteuid() != 0:
        pytest.skip("making a Debian system with devices of its own needs root")


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """A minimal Debian 12 with the package, for each module that brings no machine of its own."""
    shares = {"packages": BUILD / "packages"}
    with running("bookworm", tmp_path_factory.mktemp("machine"), shares) as started:
        started.install("/mnt/packages/*.deb")
        yield started
