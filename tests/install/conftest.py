import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def as_root(only_loopback):
    if os.geteuid() != 0:
        pytest.skip("making a Debian system with devices of its own needs root")
