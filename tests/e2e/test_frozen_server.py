"""Clients give up on a server that answers nothing, and on no other."""

import os
import signal
from contextlib import contextmanager

import pytest
from blastcell import Client, Job, Sandbox, ServerTimeoutError

from tests.support.server import serving

HASTY = {"BLASTCELL_API_TIMEOUT": "3"}


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_calls_fail_on_a_frozen_server(empty):
    with serving(empty) as server:
        pid = empty.json("start")["pid"]
        local, remote = Client(environment=empty.env | HASTY), server.remote | HASTY
        assert Job.list(client=local) == []
        with frozen(pid):
            for env in HASTY, remote:
                assert "has not answered" in empty("job", "ls", env=env, status=3).stderr
            for client in local, Client(environment=empty.env | HASTY), Client(environment=remote):
                with pytest.raises(ServerTimeoutError):
                    Job(client, {"id": "job_1"}).wait()
            with pytest.raises(ServerTimeoutError):
                local.request("PUT", "/v1/uploads/1/files?name=a", bytes(64 << 20))


def test_stop_names_the_process_of_a_frozen_server(empty):
    pid = empty.json("start")["pid"]
    with frozen(pid):
        assert f"kill -KILL {pid}" in empty("stop", env=HASTY, status=3).stderr


def test_a_quiet_command_goes_on_until_the_server_freezes(own):
    patient = {"BLASTCELL_API_TIMEOUT": "6"}
    box = Sandbox.create(client=Client(environment=own.env | patient))
    words = ("sandbox", "exec", box.id, "--", "sh", "-c", "sleep 8; echo awake; sleep 600")
    with own.spawn(*words, env=patient) as command:
        assert box.exec("sleep 8; echo awake").stdout == command.stdout.readline() == "awake\n"
        with frozen(own.json("start")["pid"]):
            assert command.wait(120) == 125
        assert "has not answered" in command.stderr.read()
