"""`blastcell serve`: keys, limits, TLS, monitoring, and the streaming routes."""

import json
import socket

import pytest
from blastcell import AuthError, Client, GuestLostError, Sandbox, ServerLostError
from websockets.sync.client import connect

from tests.support import wait_for
from tests.support.server import loopback_certificate, serving


@pytest.fixture(scope="module")
def server(copy_home):
    with serving(copy_home(BLASTCELL_MAX_SANDBOXES="3")) as running:
        yield running


@pytest.fixture(scope="module")
def box(server):
    return "/v1/sandboxes/" + server.call("POST", "/v1/sandboxes", {"ttl_seconds": 3600}).json["id"]


def events_in(body):
    blocks = [block.split("\n") for block in body.decode().split("\n\n")[:-1]]
    return [(name[len("event: ") :], json.loads(data[len("data: ") :])) for name, data in blocks]


def test_every_route_but_monitoring_needs_a_key(server):
    paths = server.call("GET", "/openapi.json", key=None).json["paths"]
    reader = server.cli.line("key", "create", "reader", "--role", "read")
    submitter = server.cli.line("key", "create", "submitter", "--role", "submit")
    public = set()
    for path, operations in paths.items():
        for method, operation in operations.items():
            role = operation["x-role"]
            if role == "anyone":
                public.add(path)
                continue
            assert server.call(method.upper(), path, key=None).status in (401, 429), path
            assert role != "read" or method == "get"
            for key in {"submit": [reader], "admin": [reader, submitter]}.get(role, []):
                assert server.call(method.upper(), path, key=key).status == 403, path
    assert {path for path in public if not path.startswith("/console")} <= {
        "/",
        "/healthz",
        "/version",
        "/metrics",
        "/openapi.json",
        "/apiv2/api-token-auth/",  # CAPE's sign-in, which takes the key as its password.
    }
    wait_for(lambda: server.call("GET", "/healthz", key=None).status == 200)


def test_keys_are_hashed_and_can_be_revoked(server):
    key = server.cli.line("key", "create", "passing")
    assert server.call("GET", f"/v1/sandboxes?access_token={key}", key=None).status == 200
    server.call("POST", f"/v1/uploads?access_token={key}", key=None)
    as_cape = {"Authorization": f"Token {key}"}
    assert server.call("GET", "/v1/sandboxes", key=None, headers=as_cape).status == 200
    assert "passing" in server.cli("key", "ls").stdout
    for file in [*server.cli.home.glob("store.db*"), *server.cli.home.glob("*.log")]:
        assert key.encode() not in file.read_bytes(), file
    server.cli("key", "create", "passing", status=2)
    server.cli("key", "rm", "passing")
    with pytest.raises(AuthError):
        Sandbox.list(client=Client(server.url, key))


def test_other_sites_and_rebound_names_are_refused(server):
    def status(path, **options):
        return server.call("GET", path, **options).status

    assert status("/v1/jobs", headers={"Origin": "https://other.example"}) == 403
    assert status("/v1/jobs", headers={"Origin": server.url}) == 200
    assert status("/metrics", key=None, headers={"Host": "rebound.example"}) == 403


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "expected"),
    [
        ("POST", "/v1/sandboxes", "{", 400, "not valid JSON"),
        ("POST", "/v1/sandboxes", "[" * 100, 400, "deeper"),
        ("POST", "/v1/sandboxes", {str(n): 0 for n in range(20001)}, 400, "20000 members"),
        ("POST", "/v1/sandboxes", {"ttl": 5}, 400, "ttl_seconds"),
        ("POST", "/v1/sandboxes", {"ttl_seconds": -1}, 400, "from 1 to"),
        ("POST", "/v1/sandboxes", {"metadata": {"a": 1}}, 400, "metadata.a"),
        ("POST", "/v1/sandboxes", {"template": "nope"}, 400, "nope"),
        ("POST", "/v1/sandboxes", {"memory_mb": 77}, 400, "template"),
        ("POST", "/v1/jobs", {"kind": "nope"}, 400, "template"),
        ("POST", "/v1/jobs", b" " * (17 << 20), 413, "16"),
        ("GET", "/v1/jobs?limit=many", None, 400, "query.limit"),
        ("GET", "/v1/nope", None, 404, "no such route"),
        ("PUT", "/v1/sandboxes", None, 405, "GET"),
        ("POST", "{box}/exec", {"cmd": " "}, 400, "cmd"),
        ("POST", "{box}/exec", {"cmd": "a\0b"}, 400, "NUL"),
        ("POST", "{box}/exec", {"cmd": "x" * 200_000}, 400, "128 KiB"),
        ("GET", "{box}/fs?path=/missing", None, 404, "missing"),
        ("GET", "{box}/fs?path=/dev/zero", None, 400, "zero"),
        ("GET", "{box}/fs?path=relative", None, 400, "absolute"),
        ("GET", "{box}/exec/pty", None, 400, "WebSocket"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_named(server, box, method, path, body, status, expected):
    reply = server.call(method, path.format(box=box), body)
    assert (reply.status, expected in reply.json["error"]) == (status, True), reply.body


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it_is_read(server, box, encoding):
    body = '{\r\n"ttl_seconds": 3000\r\n}\r\n'.encode(encoding)
    assert server.call("PATCH", f"{box}/lifecycle", body).json["ttl_seconds"] == 3000


def test_a_cut_upload_leaves_the_old_file(server, box):
    assert server.call("PUT", f"{box}/fs?path=/tmp/kept", b"old").json["bytes"] == 3
    with socket.create_connection(server.address) as raw:
        head = f"PUT {box}/fs?path=/tmp/kept HTTP/1.1\r\nAuthorization: Bearer {server.key}\r\n"
        raw.sendall(f"{head}Content-Length: 99\r\nExpect: 100-continue\r\n\r\n".encode())
        assert raw.recv(25).startswith(b"HTTP/1.1 100")
        raw.sendall(b"new")
        raw.shutdown(socket.SHUT_WR)
        assert raw.recv(99).startswith(b"HTTP/1.1 400")
    reply = server.call("GET", f"{box}/fs?path=/tmp/kept")
    assert (reply.body, reply.headers["Content-Disposition"]) == (b"old", "attachment")


def test_streamed_exec_keeps_characters_whole(server, box):
    body = {"cmd": r"printf '\303'; sleep 0.3; printf '\251'; echo no >&2; exit 3"}
    events = events_in(server.call("POST", f"{box}/exec/stream", body).body)
    assert sorted(events[:-1]) == [("stderr", {"chunk": "no\n"}), ("stdout", {"chunk": "é"})]
    assert (events[-1][0], events[-1][1]["exit_code"]) == ("exit", 3)


def test_output_is_capped_and_says_so(server, box):
    result = server.call("POST", f"{box}/exec", {"cmd": "yes | head -c 17000000"}).json
    assert (len(result["stdout"]), result["truncated"], result["exit_code"]) == (16 << 20, True, 0)


def test_the_terminal_speaks_standard_websocket(server, box):
    url = f"ws{server.url[4:]}{box}/exec/pty?rows=30&cols=90&access_token={server.key}"
    with connect(url, proxy=None) as terminal:
        assert terminal.ping().wait(60)
        terminal.send(json.dumps({"stdin": "stty size; "}))
        terminal.send([b"exit", b" 4\n"])
        *output, last = terminal
    assert b"30 90" in b"".join(output)
    assert json.loads(last)["exit"] == 4


def test_events_and_streams_end_with_the_sandbox(server):
    client = Client(server.url, server.key)
    sandbox = Sandbox.create(client=client)
    events = client.events("GET", f"/v1/sandboxes/{sandbox.id}/events", query={"follow": 1})
    assert next(events)[1]["type"] == "created"
    sandbox.pause()
    sandbox.resume()
    body = {"cmd": "echo; sleep 600"}
    output = client.events("POST", f"/v1/sandboxes/{sandbox.id}/exec/stream", body)
    assert next(output) == ("stdout", {"chunk": "\n"})
    sandbox.kill()
    with pytest.raises(GuestLostError):
        next(output)
    assert [data["type"] for _, data in events] == ["paused", "resumed", "deleted"]


def test_overload_answers_429(server, box):
    made = [server.call("POST", "/v1/sandboxes", {"wait_seconds": 0}) for _ in range(3)]
    assert [reply.status for reply in made] == [201, 201, 429]
    assert made[-1].headers["Retry-After"]
    for reply in made[:-1]:
        assert server.call("DELETE", f"/v1/sandboxes/{reply.json['id']}").status == 204


def test_health_metrics_and_audit(server, box):
    server.call("POST", f"{box}/exec", {"cmd": "echo '\x1b[2J'"})
    assert server.call("GET", "/healthz", key=None).json["status"] == "ok"
    entry = wait_for(
        lambda: [e for e in server.call("GET", "/v1/audit").json if "[2J" in e.get("detail", "")]
    )[0]
    assert (entry["key"], entry["path"], entry["status"]) == ("tests", f"{box}/exec", 200)
    assert b"\x1b" not in (server.cli.home / "audit.log").read_bytes()
    metrics = server.call("GET", "/metrics", key=None).body.decode()
    assert 'blastcell_sandboxes{state="running"} 1\n' in metrics
    assert 'route="/v1/sandboxes/{id}/exec",status="200"}' in metrics


def test_the_cli_works_against_a_remote_server(server, empty):
    assert empty.line("run", "cat", input="far", env=server.remote) == "far"
    assert not empty.home.exists()
    wrong = server.remote | {"BLASTCELL_API_KEY": "wrong"}
    assert "API key" in empty("sandbox", "ls", env=wrong, status=2).stderr
    nobody = {"BLASTCELL_API": "http://127.0.0.1:1"}
    assert "127.0.0.1:1" in empty("sandbox", "ls", env=nobody, status=3).stderr


def test_a_second_server_on_one_folder_is_refused(server):
    assert "another" in server.cli("serve", "--listen", "127.0.0.1:0", status=3).stderr


def test_each_key_has_its_own_rate(empty):
    with serving(empty, "--rate", 1) as slow:
        refused = wait_for(lambda: (r := slow.call("GET", "/v1/jobs")).status != 200 and r)
        assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
        assert slow.call("GET", "/v1/jobs", key=empty.line("key", "create", "other")).status == 200
        assert empty.json("job", "ls", env=slow.remote) == []  # Our own clients wait and retry.


def test_tls_is_served_and_verified(own, tmp_path):
    certificate, key = loopback_certificate(tmp_path, "ed25519")
    with serving(own, "--tls-cert", certificate, "--tls-key", key) as secure:
        trusting = secure.remote | {"BLASTCELL_API_CA": str(certificate)}
        text = "both ways at once\n" * 100_000
        assert own("run", "cat", input=text, env=trusting).stdout == text
        assert Sandbox.list(client=Client(environment=trusting)) == []

        assert "certificate" in own("job", "ls", env=secure.remote, status=3).stderr
        misnamed = trusting | {"BLASTCELL_API": secure.url.replace("127.0.0.1", "localhost")}
        assert "certificate" in own("job", "ls", env=misnamed, status=3).stderr
        with pytest.raises(ServerLostError, match="CERTIFICATE"):
            Sandbox.list(client=Client(environment=secure.remote))
