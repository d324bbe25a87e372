"""PandaStack's own clients, unchanged, against a server on loopback."""

import os
import subprocess
from pathlib import Path

import pytest

CLIENTS = Path(__file__).parent / "clients"


def tour(server, home, command, **more):
    # Without PANDASTACK_API, these clients would call the vendor's cloud.
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "PANDASTACK_API": server.url,
        "PANDASTACK_API_KEY": server.key,
    }
    assert subprocess.check_output(command, env=environment | more) == b"toured\n"


def test_the_python_client(server, tools, tmp_path):
    tour(server, tmp_path, [tools / "venv/bin/python", CLIENTS / "tour.py"])


def test_the_npm_client(server, tools, tmp_path):
    if not (tools / "node_modules").exists():
        pytest.skip("npm is not installed")
    tour(server, tmp_path, ["node", CLIENTS / "tour.cjs"], NODE_PATH=str(tools / "node_modules"))
