"""Lifetimes, while libfaketime sets the wall clock and leaves the monotonic clocks alone."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import wait_for


@pytest.fixture
def start(own, set_clock, tmp_path):
    env = {
        "LD_PRELOAD": "/usr/$LIB/faketime/libfaketimeMT.so.1",
        "FAKETIME_TIMESTAMP_FILE": str(tmp_path / "clock"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }
    return lambda: own("start", env=env)


def listed(cli, group):
    return {each["id"]: each for each in cli.json(group, "ls")}


def test_a_step_back_prolongs_no_sandbox(own, start, set_clock):
    start()
    own("sandbox", "create", "--ttl", 5)
    own("sandbox", "create", "--ttl", 3600, "--idle", 5)
    set_clock("-2h")
    wait_for(lambda: not listed(own, "sandbox"))


def test_a_step_forward_deletes_nothing_early(own, start, set_clock):
    start()
    running = own.line("sandbox", "create", "--ttl", 3600, "--idle", 3000)
    asleep = own.line("sandbox", "create", "--ttl", 3600)
    with own.client() as client:
        taken = client.request("POST", f"/v1/sandboxes/{asleep}/snapshots", {"ttl_seconds": 3600})
    own("sandbox", "hibernate", asleep)

    set_clock("+2d")
    own("gc")
    end = datetime.fromisoformat(listed(own, "sandbox")[running]["expires_at"])
    assert timedelta(days=2, minutes=30) < end - datetime.now(UTC) < timedelta(days=2, minutes=61)
    own("stop")
    set_clock("+9d")  # While no server runs.
    start()
    own("gc")
    assert asleep in listed(own, "sandbox")
    assert taken["id"] in listed(own, "snapshot")
