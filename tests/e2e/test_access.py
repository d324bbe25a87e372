"""Who gets in, and for how long: revocation, forwarded ports, tickets, the audit log, crowding."""

import json
import os
import resource
import socket
import subprocess
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
from blastcell import Client, NotFoundError, Sandbox, ServerLostError
from websockets.sync.client import connect

from tests.support import wait_for
from tests.support.server import serving

NOBODY, DAEMON = 65534, 1
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another account")


@pytest.fixture(scope="module")
def server(copy_home):
    with serving(copy_home()) as running:
        yield running


@pytest.fixture(scope="module")
def box(server):
    """Serves a page on port 80, and on port 22 greets and then echoes."""
    made = Sandbox.create(ttl_seconds=3600, client=Client(server.url, server.key))
    made.exec("echo secret >/tmp/index.html; busybox httpd -p 80 -h /tmp", check=True)
    made.exec("busybox nc -ll -p 22 -e sh -c 'echo hello; cat' >/dev/null 2>&1 &", check=True)
    wait_for(lambda: ":0016 " in made.exec("cat /proc/net/tcp /proc/net/tcp6").stdout)
    return made


def curl(*words, user=None):
    command = ["curl", "-qs", "--noproxy", "*", *words]
    return subprocess.run(command, user=user, capture_output=True, text=True, check=False).stdout


def dial(url):
    return socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), timeout=120)


def sign_in(server):
    events = Client(server.url, server.key).events("POST", "/v1/console/links")
    code = next(events)[1]["path"].removeprefix("/#code=")
    return server.call("POST", "/console/session", {"code": code}, key=None).json["key"]


def audit(server):
    return [json.loads(line) for line in (server.cli.home / "audit.log").read_text().splitlines()]


@pytest.mark.parametrize("ending", ["revoked", "signed out"])
def test_a_key_that_ends_takes_its_streams_shells_and_forwards_along(server, box, ending):
    key = server.cli.line("key", "create", "leaver") if ending == "revoked" else sign_in(server)
    client, path = Client(server.url, key), f"/v1/sandboxes/{box.id}"
    kept = box.forward(22)
    url = Sandbox.get(box.id, client=client).forward(22)
    events = client.events("GET", f"{path}/events", query={"follow": 1, "tail": 1})
    next(events)
    env = server.remote | {"BLASTCELL_API_KEY": key}
    words = ("sandbox", "exec", box.id, "--", "sh", "-c", "echo $$; exec cat")
    with server.cli.spawn(*words, env=env, stdin=subprocess.PIPE) as shell, dial(url) as forwarded:
        pid = int(shell.stdout.readline())
        assert forwarded.recv(99) == b"hello\n"
        if ending == "revoked":
            client.request("DELETE", "/v1/keys/leaver")  # It still gets its answer.
            server.cli("key", "create", "leaver")  # The name revives nothing.
        else:
            client.request("DELETE", "/console/session")
        assert shell.wait(120) == 125
        assert forwarded.recv(99) == b""
    with pytest.raises(ServerLostError):
        list(events)
    with pytest.raises(ConnectionRefusedError):
        dial(url)
    wait_for(lambda: box.exec(f"kill -0 {pid}").exit_code != 0)
    assert server.call("GET", "/v1/jobs", key=key).status == 401
    assert [forward["proxy_url"] for forward in box.forwards()] == [kept]
    box.unforward(22)


def test_signing_out_leaves_a_pasted_key_valid(server):
    assert server.call("DELETE", "/console/session").status == 204
    assert server.call("GET", "/v1/jobs").status == 200


@as_root
def test_the_link_that_a_browser_is_started_with_is_its_accounts_alone(server):
    events = server.cli.client().events("POST", "/v1/console/links")
    link = next(events)[1]

    def redeem(path, user=None):
        body = json.dumps({"code": link[path].removeprefix("/#code=")})
        return json.loads(curl(f"{server.url}/console/session", "-d", body, user=user))

    assert redeem("own_path", NOBODY)["code"] == "forbidden"
    assert "key" in redeem("own_path")
    assert redeem("path")["code"] == "not_found"


@as_root
def test_a_forward_admits_only_its_own_accounts(server, box):
    url = box.forward(80)
    assert (curl(url), curl(url, user=NOBODY)) == ("secret\n", "")

    ask = ["-H", f"Authorization: Bearer {server.key}", "-d", '{"port": 80}']
    ask.append(f"{server.url}/v1/sandboxes/{box.id}/ports")
    assert json.loads(curl(*ask, user=NOBODY))["proxy_url"] == url
    assert (curl(url, user=NOBODY), curl(url, user=DAEMON)) == ("secret\n", "")
    # The account of a proxy is not its callers'.
    assert json.loads(curl("-H", "Via: 1.1 proxy", *ask, user=NOBODY))["uids"] == [0]

    named = server.cli.line("sandbox", "forward", box.id, 80, "--account", "daemon")
    assert (curl(named, user=NOBODY), curl(named, user=DAEMON)) == ("", "secret\n")
    server.cli("sandbox", "forward", box.id, 80, "--account", "no one", status=2)
    box.unforward(80)


def test_a_forward_refuses_other_sites_and_carries_any_protocol(box):
    url = box.forward(80)
    assert "unknown Host" in curl("-H", "Host: rebound.example", url)
    assert "other sites" in curl("-H", "Origin: https://other.example", url)
    box.forward(80, host_names=["router.example"])
    assert curl("-H", "Host: router.example", url) == "secret\n"
    with dial(box.forward(22)) as raw:
        assert raw.recv(99) == b"hello\n"
        raw.sendall(b"GET")
        assert raw.recv(99) == b"GET"
    box.unforward(80)
    box.unforward(22)


def test_the_cli_lists_and_closes_forwards(server, box):
    url = server.cli.line("sandbox", "forward", box.id, 22)
    assert url in server.cli("sandbox", "forwards", box.id).stdout
    with dial(url) as raw:
        assert raw.recv(99) == b"hello\n"
        server.cli("sandbox", "unforward", box.id, 22)
        assert raw.recv(99) == b""
    assert server.cli.json("sandbox", "forwards", box.id) == []
    with pytest.raises(NotFoundError):
        box.unforward(22)


def test_a_browser_opens_a_terminal_without_a_key_in_the_url(server, box):
    url = f"ws{server.url[4:]}/v1/sandboxes/{box.id}/exec/pty?filter=1"
    with connect(url, subprotocols=["blastcell", f"bearer.{server.key}"], proxy=None) as terminal:
        assert terminal.subprotocol == "blastcell"
        terminal.send(b"printf 'a\\033]52;c;aGk=\\007z'; exit\n")
        *output, _ = terminal
    assert b"az" in b"".join(output)


def test_a_ticket_opens_one_page_and_reading_is_audited(server):
    job = "/v1/jobs/job_none"
    ticket = server.call("GET", f"{job}/page/ticket").json["ticket"]

    def status(target):
        return server.call("GET", f"{target}ticket={ticket}", key=None).status

    assert status(f"{job}/page?") == 404  # Past the gate.
    for other in (f"{job}/page?name=x&", f"{job}/report?", f"{job}/page/ticket?", f"{job}2/page?"):
        assert status(other) == 401, other
    paths = [f"{job}/report", f"{job}/page", "/apiv2/tasks/get/report/1/json/"]
    for path in paths:
        server.call("GET", path)
    begun = [entry["path"] for entry in audit(server) if entry["event"] == "begin"]
    assert begun[-3:] == paths


def test_a_command_is_audited_before_it_runs(server, box):
    words = ("sandbox", "exec", box.id, "--", "sh", "-c", f"echo up; sleep 600 # {server.key}")
    with server.cli.spawn(*words, env=server.remote) as running:
        running.stdout.readline()
        [entry] = [entry for entry in audit(server) if "sleep 600" in entry.get("command", "")]
        assert entry["key"] == "tests" and server.key not in entry["command"]

    def story():
        return [other["event"] for other in audit(server) if other.get("call") == entry["call"]]

    wait_for(lambda: story() == ["begin", "command", "end"])


def test_refusals_cannot_fill_the_audit_log(empty):
    with serving(empty) as flooded:
        for number in range(600):  # Each address has a rate of its own.
            source = f"127.0.1.{number % 200 + 1}", 0
            with socket.create_connection(flooded.address, source_address=source) as raw:
                raw.sendall(b"GET /%s HTTP/1.0\r\n\r\n" % (b"\xff" * 9000))
                assert raw.recv(12) == b"HTTP/1.1 401"
        assert flooded.call("POST", "/v1/uploads").status == 201
        assert (empty.home / "audit.log").stat().st_size < 300 << 10
        events = [entry["event"] for entry in audit(flooded) if entry["event"] != "refused"]
        assert events.count("overflow") == 1 and "begin" in events[-2:]
        assert (empty.home / "audit.refusals.log").stat().st_size > 1 << 20


@pytest.mark.parametrize(
    "sent",
    [
        b"GET /version HTTP/1.1\r\n\r\n",
        b"GET /vers",
        b"POST /console/session HTTP/1.1\r\nContent-Length: 9\r\n\r\n{",
    ],
    ids=["idle", "slow-head", "slow-body"],
)
def test_held_connections_keep_nobody_out(empty, sent):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with serving(empty) as crowded, ExitStack() as stack:
        stream = stack.enter_context(dial(crowded.url))
        ask = f"POST /v1/console/links HTTP/1.1\r\nAuthorization: Bearer {crowded.key}\r\n\r\n"
        stream.sendall(ask.encode())
        assert stream.recv(12) == b"HTTP/1.1 200"
        for _ in range(2100):  # From the same address, as behind a proxy.
            stack.enter_context(dial(crowded.url)).sendall(sent)
        assert crowded.call("GET", "/v1/jobs").status == 200
        stream.setblocking(False)
        with suppress(BlockingIOError):
            while True:
                assert stream.recv(9999), "the oldest connection had a key, and must stay"
