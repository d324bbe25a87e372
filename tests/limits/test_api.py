"""The limits of docs/api.md that need no guest."""

import json
import socket
import sqlite3
from contextlib import ExitStack, closing
from itertools import chain, repeat

import pytest
from blastcell import BadInputError, BusyError, Job

from tests.support import wait_for

pytestmark = pytest.mark.timeout(600)

BODY = 16 << 20


def filled(item):
    """The largest body that is a list of `item`."""
    return '{"allow": [' + ",".join([item] * ((BODY - 20) // (len(item) + 1))) + "]}"


def test_a_head(bare):
    def status(size):
        return bare.call("GET", "/v1/jobs", headers={"X-Filler": "x" * size}).status

    assert (status(31 << 10), status(32 << 10)) == (200, 400)
    with socket.create_connection(bare.address, timeout=70) as stalled:
        stalled.sendall(b"GET / HTTP/1.1\r\n")
        assert stalled.recv(1) == b""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        pytest.param(lambda: '{"x": 1}'.ljust(BODY), "x", id="largest"),
        pytest.param(lambda: "{}".ljust(BODY + 1), "larger than 16", id="too-large"),
        pytest.param(lambda: "[" * 64 + "]" * 64, "must be an object", id="deepest"),
        pytest.param(lambda: "[" * 200_000, "deeper than 64", id="too-deep"),
        pytest.param(lambda: {f"{n:800}": 0 for n in range(20_000)}, "ttl_seconds", id="widest"),
        pytest.param(lambda: {n: 0 for n in range(1_000_000)}, "20000 members", id="too-wide"),
        pytest.param(lambda: filled("{}"), "200000 values", id="objects"),
        pytest.param(lambda: filled("[" * 60 + "]" * 60), "200000 values", id="lists"),
        pytest.param(lambda: {"metadata": {n: "" for n in range(65)}}, "64", id="pairs"),
        pytest.param(lambda: {"metadata": {"k" * 129: ""}}, "128", id="key"),
        pytest.param(lambda: {"metadata": {"k": "v" * 1025}}, "1024", id="value"),
        pytest.param(lambda: {"ttl_seconds": 30 * 86400 + 1}, "to 2592000", id="ttl"),
    ],
)
def test_a_json_body(bare, body, expected):
    reply = bare.call("POST", "/v1/sandboxes", body())
    assert reply.status in (400, 413) and expected in reply.json["error"][-1000:]


def test_a_key_has_its_share_of_the_connections(bare):
    def hold(key):
        held = stack.enter_context(socket.create_connection(bare.address))
        held.sendall(
            f"POST /v1/console/links HTTP/1.1\r\nAuthorization: Bearer {key}\r\n\r\n".encode()
        )
        return int(held.recv(12)[9:])

    other = bare.cli.line("key", "create", "other")
    with ExitStack() as stack:
        assert [hold(bare.key) for _ in range(1537)] == [200] * 1536 + [429]
        assert [hold(other) for _ in range(385)] == [200] * 384 + [429]
        assert bare.cli.json("job", "ls") == []  # The owner still gets in.
    wait_for(lambda: bare.call("GET", "/v1/jobs").status == 200)


def test_what_is_too_large_is_refused_before_it_is_sent(bare):
    upload = bare.call("POST", "/v1/uploads").json["id"]
    for method, path, gibibytes in [
        ("PUT", f"/v1/uploads/{upload}/files?name=a", 16),
        ("POST", "/v1/snapshots/import", 256),
    ]:
        length = {"Content-Length": str((gibibytes << 30) + 1)}
        assert bare.call(method, path, headers=length).status == 413, path


def test_uploads(bare):
    client = bare.cli.client()
    ids = [client.request("POST", "/v1/uploads")["id"] for _ in range(1000)]
    assert bare.call("POST", "/v1/uploads").status == 429
    path = f"/v1/uploads/{ids[0]}"
    for number in range(2000):
        client.request("POST", f"{path}/folders", query={"name": f"{number}" + "/a" * 49})
    with pytest.raises(BadInputError, match="at most 100000 files"):
        client.request("PUT", f"{path}/files", b"", query={"name": "one more"})
    client.request("DELETE", path)
    assert bare.call("POST", "/v1/uploads").status == 201


def test_an_uploads_total_counts_only_the_files_that_arrived(bare):
    def put(name, gibibytes, extra=0):
        pieces = chain(repeat(bytes(1 << 20), gibibytes << 10), [bytes(extra)])
        length = {"Content-Length": str((gibibytes << 30) + extra)}
        return bare.call("PUT", f"{path}/files?name={name}", pieces, headers=length)

    def kept():
        return {file.name: file.stat().st_size for file in bare.cli.home.rglob("*.part")}

    path = "/v1/uploads/" + bare.call("POST", "/v1/uploads").json["id"]
    with socket.create_connection(bare.address) as broken:
        head = f"PUT {path}/files?name=a.part HTTP/1.1\r\nAuthorization: Bearer {bare.key}\r\n"
        broken.sendall(f"{head}Content-Length: 9\r\n\r\nhalf".encode())
        broken.shutdown(socket.SHUT_WR)
        assert broken.recv(999).startswith(b"HTTP/1.1 400")
    assert put("a.part", 8).status < 300 and put("b.part", 8).status < 300
    assert "at most 16" in put("c.part", 0, 1).json["error"]
    assert kept() == {"a.part": 8 << 30, "b.part": 8 << 30}
    bare.call("DELETE", path)
    assert kept() == {}


def test_a_full_queue_is_refused_searched_and_taken_up_again(copy_home, cap):
    def submit(**request):
        inputs = {"t.toml": b'name = "t"\nsetup = "sleep 3000"'}
        return Job.submit("template", {"file": "t.toml"}, inputs, client=cli.client(), **request)

    cli = copy_home(BLASTCELL_JOBS="1")
    submit(priority=1)
    model = submit(label="needle").id
    cli("stop")
    # Copies of a waiting job, since each real submission waits for the disk.
    with closing(sqlite3.connect(cli.home / "store.db")) as store, store:
        [(body,)] = store.execute("SELECT body FROM records WHERE id = ?", (model,))
        for number in range(99_998):
            copy = json.loads(body) | {"id": f"job_{number:012}", "label": "hay"}
            (cli.home / "jobs" / copy["id"] / "inputs").mkdir(parents=True)
            row = copy["id"], json.dumps(copy)
            store.execute("INSERT INTO records (kind, id, body) VALUES ('job', ?, ?)", row)

    with cap(cli):
        last = submit()
        with pytest.raises(BusyError, match="100000 jobs"):
            submit()
        assert [job["id"] for job in cli.json("job", "ls", "--search", "needle")] == [model]
        assert "ahead in the queue" in last.refresh().info["waiting"]
