"""The server's long waits and lifetimes, on a clock that libfaketime sets forward or speeds up."""

import json
import socket
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import wait_for

pytestmark = pytest.mark.timeout(600)

SPEED = 20


@pytest.fixture
def server(empty, cap, set_clock, tmp_path):
    env = {
        "LD_PRELOAD": "/usr/$LIB/faketime/libfaketimeMT.so.1",
        "FAKETIME_TIMESTAMP_FILE": str(tmp_path / "clock"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "0",
    }
    with cap(empty, env) as started:
        yield started


@contextmanager
def sent(server, line, rest="\r\n", times=1):
    with socket.create_connection(server.address, timeout=60) as connection:
        request = f"{line} HTTP/1.1\r\nAuthorization: Bearer {server.key}\r\n{rest}"
        connection.sendall(request.encode() * times)
        yield connection


@pytest.mark.parametrize(
    ("line", "rest", "times", "limit"),
    [
        pytest.param("GET /v1/jobs", "\r\n", 1, 75, id="idle"),
        pytest.param("POST /v1/sandboxes", "Content-Length: 9\r\n\r\n{", 1, 120, id="silent-body"),
        pytest.param("GET /console/xterm.js", "\r\n", 800, 600, id="stuck-reader"),
    ],
)
def test_a_stalled_client_is_hung_up_on(server, set_clock, line, rest, times, limit):
    set_clock(f"+0 x{SPEED}")
    began = time.monotonic()
    with sent(server, line, rest, times) as connection:
        # The client would hear of it only after the data that it does not take.
        served = f":{connection.getsockname()[1]:04X} 01 "  # The far port, and ESTABLISHED.
        wait_for(lambda: served not in Path("/proc/net/tcp").read_text(), limit / SPEED + 30)
    assert (time.monotonic() - began) * SPEED >= limit


def test_an_upload_is_dropped_after_an_idle_hour(server, set_clock):
    def put(upload, name):
        return server.call("PUT", f"/v1/uploads/{upload}/files?name={name}", b"x").status

    used, idle = (server.call("POST", "/v1/uploads").json["id"] for _ in range(2))
    assert put(idle, "forgotten") < 300
    [forgotten] = server.cli.home.rglob("forgotten")
    set_clock("+58m")
    time.sleep(3)  # The server looks once a second.
    assert put(used, "a") < 300 and forgotten.exists()
    set_clock("+61m")
    wait_for(lambda: not forgotten.exists())
    assert put(idle, "b") == 404 and put(used, "b") < 300


def test_a_console_link_lasts_ten_minutes_and_its_key_twelve_hours(server, set_clock):
    def code_on(connection):
        line = next(line for line in connection.makefile() if line.startswith("data:"))
        return json.loads(line[5:])["path"].removeprefix("/#code=")

    def redeem(code):
        return server.call("POST", "/console/session", {"code": code}, key=None)

    ask = "POST /v1/console/links"
    with sent(server, ask) as first, sent(server, ask) as second:
        timely, late = code_on(first), code_on(second)
        set_clock("+9m")
        key = redeem(timely).json["key"]
        set_clock("+10m")
        assert "too old" in redeem(late).json["error"]
    set_clock("+718m")
    assert server.call("GET", "/v1/jobs", key=key).status == 200
    with sent(replace(server, key=key), ask) as stream:
        code_on(stream)
        set_clock("+720m")
        while stream.recv(999):  # Its open calls end with it.
            pass
    assert server.call("GET", "/v1/jobs", key=key).status == 401
