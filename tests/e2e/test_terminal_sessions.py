"""Terminals that outlive their connection."""

import json

import pytest
from blastcell import Client, Sandbox
from websockets.sync.client import connect

from tests.support import wait_for
from tests.support.server import serving


@pytest.fixture(scope="module")
def server(copy_home):
    with serving(copy_home()) as running:
        yield running


@pytest.fixture
def box(server):
    with Sandbox.create(client=Client(server.url, server.key)) as made:
        yield made


def attach(server, box, name, key=None):
    url = f"ws{server.url[4:]}/v1/sandboxes/{box.id}/exec/pty?session={name}&cmd=sh"
    return connect(url, subprotocols=["blastcell", f"bearer.{key or server.key}"], proxy=None)


def read_until(terminal, word):
    seen = b""
    while word not in seen:
        seen += terminal.recv(120)
    return seen


def test_a_session_is_kept_for_its_key_with_the_end_of_its_output(server, box):
    with attach(server, box, "a") as terminal:
        terminal.send(b"kept=42; echo one$kept\n")
        read_until(terminal, b"one42")
    with attach(server, box, "a", server.cli.line("key", "create", "other")) as terminal:
        terminal.send(b"echo ${kept-none}two\n")
        assert b"one42" not in read_until(terminal, b"nonetwo")
    with attach(server, box, "a") as terminal:
        read_until(terminal, b"one42")
        terminal.send(b"echo go$kept; seq 300000; touch /tmp/over\n")
        read_until(terminal, b"go42")
    wait_for(lambda: box.exec("test -e /tmp/over").exit_code == 0)
    with attach(server, box, "a") as terminal:
        terminal.send(b"exit $kept\n")
        *output, last = terminal
    assert b"earlier output is left out" in output[0] and len(output[0]) < 257 << 10
    assert b"\n300000\r" in b"".join(output) and json.loads(last)["exit"] == 42


def test_a_sandbox_has_at_most_eight(server, box):
    for name in range(8):
        with attach(server, box, name) as terminal:
            read_until(terminal, b"#")
    with attach(server, box, "ninth") as terminal:
        assert "may have 8" in json.loads(terminal.recv(120))["error"]
    with attach(server, box, 0) as terminal:
        terminal.send(b"exit\n")
        assert json.loads([*terminal][-1])["exit"] == 0
    with attach(server, box, "ninth") as terminal:
        read_until(terminal, b"#")
