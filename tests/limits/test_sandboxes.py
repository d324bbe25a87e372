"""The limits of one sandbox and of its network."""

import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from blastcell import BadInputError

from tests.support import wait_for
from tests.support.network import create, evidence, only, run, traffic

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture
def box(lab):
    return create(lab.cli.client())


def test_the_sizes_of_calls(lab, box):
    word = "x" * ((128 << 10) - 1)
    assert box.exec(["sh", "-c", 'echo "$*" | wc -c', "-", word, word, word]).stdout == "393216\n"
    for words in [word + "x"], [word] * 4:
        with pytest.raises(BadInputError, match="512 KiB"):
            box.exec(["true", *words])
    with pytest.raises(BadInputError, match="256"):
        box.fork_many(257)
    length = {"Content-Length": str((64 << 30) + 1)}
    assert lab.call("PUT", f"/v1/sandboxes/{box.id}/fs?path=/large", headers=length).status == 413


def test_only_the_end_of_the_console_is_kept(box):
    run(box, "seq 60000 >/dev/ttyS0; echo last >/dev/ttyS0")
    kept = wait_for(lambda: "last" in (text := box.console()) and text)
    assert 200 << 10 < len(kept) <= 256 << 10


def test_calls_under_way(lab, box):
    """A connection to a forwarded port is the cheapest call that lasts."""
    # Nothing accepts, so the connections wait in the guest's backlog.
    listener = "socket.create_server(('', port), backlog=99) for port in range(9000, 9017)"
    script = f"import os, socket, time; held = [{listener}]; os.fork() or time.sleep(3000)"
    run(box, f'python3 -c "{script}" &>/dev/null')
    ports = [urlsplit(box.forward(port)).port for port in range(9000, 9017)]

    def stat():
        return lab.call("GET", f"/v1/sandboxes/{box.id}/fs/stat?path=/")

    with ExitStack() as stack:
        for port in ports:
            for _ in range(64):
                stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            with socket.create_connection(("127.0.0.1", port), timeout=300) as one_more:
                assert one_more.recv(1) == b""
        wait_for(lambda: stat().status == 429, 300)
        assert "1024 calls" in stat().json["error"]


def test_forwarded_ports(lab, box):
    path = f"/v1/sandboxes/{box.id}/ports"
    statuses = [lab.call("POST", path, {"port": port}).status for port in range(1, 258)]
    assert statuses == [201] * 256 + [429]


def python(box, script):
    box.filesystem.write("/flood.py", f"import socket, ssl, struct\n{script}")
    return run(box, "python3 /flood.py")


def test_names_heads_and_bodies(box):
    python(
        box,
        r"""
resolver = socket.socket(type=socket.SOCK_DGRAM)
for number in range(21_000):
    question = b"\6n%05d\7example\0\0\1\0\1" % number
    resolver.sendto(struct.pack(">6H", 1, 256, 1, 0, 0, 0) + question, ("10.0.2.1", 53))
    resolver.recv(999)

def post(host, path, size):
    with socket.create_connection((host, 80)) as server:
        head = f"POST {path} HTTP/1.0\r\nHost: {host}\r\nContent-Length: {size}\r\n\r\n"
        server.sendall(head.encode() + bytes(size))
        server.shutdown(socket.SHUT_WR)
        server.recv(99)

post("long.example", "/" * 9000, 0)
post("192.0.2.7", "/" * 70_000, 0)
for number in range(5):
    post(f"body{number}.example", "/", (65 << 20) + number)""",
    )
    report = traffic(box)
    assert len(report["dns"]) == 10_000
    assert only(report["http"], host="long.example")["path"].rstrip("/.") == ""
    assert only(report["http"], host="long.example")["path"].endswith("...")
    assert only(report["connections"], address="192.0.2.7")["data_size"] > 70_000
    only(report["http"], host="body4.example")
    cut = "\n".join(report["cut"])
    for what in "list of dns", "names", "bodies", "packet capture":
        assert what in cut
    assert len(evidence(box, "capture.pcap")) <= 128 << 20


def test_certificates(box):
    script = """
context = ssl.create_default_context()
def answered(name):
    hello = ssl.MemoryBIO()
    try:
        context.wrap_bio(ssl.MemoryBIO(), hello, server_hostname=name).do_handshake()
    except ssl.SSLWantReadError:
        with socket.create_connection(("192.0.2.1", 443)) as server:
            server.sendall(hello.read())
            return server.recv(1) == b"\\x16"
print(sum(answered(f"n{number}.example") for number in range(2010)), answered("n0.example"))"""
    assert python(box, script) == "2000 True\n"
    assert "TLS was refused after 2000 certificates" in traffic(box)["cut"]
