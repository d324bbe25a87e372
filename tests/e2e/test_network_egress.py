"""The allowed path, against servers on the loopback of the tests' own namespace."""

import os
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import BINARY
from tests.support.network import create, evidence, having, only, run, sha256, traffic

OUTSIDE = "127.0.0.2"
STAGE = os.urandom(1 << 20)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.seen.append(self.path)
        self.send_response(200)
        self.send_header("Content-Length", str(len(STAGE)))
        self.end_headers()
        self.wfile.write(STAGE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("outside")
    (made / "hosts").write_text(f"{OUTSIDE} files.example impostor.example a.cdn.example\n")
    (made / "nsswitch.conf").write_text("hosts: files\n")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=files.example"
    subprocess.run([*command.split(), "-keyout", "key", "-out", "cert"], cwd=made, check=True)
    return made


@pytest.fixture(scope="module")
def seen(folder, only_loopback):
    """Serves on the ports 8080 and, with TLS, 8443. The paths that were asked for."""
    paths = []
    servers = [ThreadingHTTPServer((OUTSIDE, port), Handler) for port in (8080, 8443)]
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    servers[1].socket = context.wrap_socket(servers[1].socket, server_side=True)
    for server in servers:
        server.seen = paths
        threading.Thread(target=server.serve_forever, daemon=True).start()
    yield paths
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="module")
def lab(copy_home, folder):
    """A server that knows the test's names, trusts its certificate and may reach its address."""
    cli = copy_home(BLASTCELL_OPEN_RANGES=f"{OUTSIDE}/32", SSL_CERT_FILE=str(folder / "cert"))
    script = "for f in hosts nsswitch.conf; do mount --bind $f /etc/$f; done"
    script += '; exec setpriv --ambient-caps=-all "$0" start'
    as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    command = ["unshare", "--mount", *as_user, "sh", "-ec", script, BINARY]
    subprocess.run(command, cwd=folder, env=cli.env, check=True)
    with cli.client() as client, create(client):  # A sandbox keeps that very server running.
        yield cli, client


def test_only_allowed_hosts_are_real_and_their_answers_are_archived(lab, seen):
    allow = ["files.example:8080", "files.example:8443", "impostor.example:8443"]
    with create(lab[1], allow=allow) as box:
        out = run(
            box,
            """cd /tmp
            curl -sS http://files.example:8080/plain -o plain http://files.example:8080/again \
              -o again https://files.example:8443/sealed -o sealed \
              http://a.cdn.example:8080/unlisted -o fake http://files.example:8081/port -o fake
            ! curl -s https://impostor.example:8443/impostor
            sha256sum plain again sealed""",
        )
        assert out.split()[::2] == [sha256(STAGE)] * 3
        report = traffic(box)
        assert evidence(box, sha256(STAGE)) == STAGE
    assert seen[-3:] == ["/plain", "/again", "/sealed"]
    stages = having(report["second_stages"], host="files.example", content_sha256=sha256(STAGE))
    assert [stage["path"] for stage in stages] == ["/plain", "/again", "/sealed"]
    only(report["http"], path="/sealed", tls=True, status=200, response_made_up=False)
    only(report["connections"], name="a.cdn.example", outcome="faked")
    only(report["connections"], port=8081, outcome="faked")
    impostor = only(report["connections"], name="impostor.example")
    assert "certificate verify failed" in impostor["reason"]
    assert len(having(report["egress"], outcome="allowed", address=OUTSIDE)) == 3


def test_mode_none_with_an_allowlist_and_its_forks(lab, seen):
    cli, client = lab
    with create(client, network="none", allow=["*.cdn.example:8080"]) as box, box.fork() as child:
        run(
            child,
            """curl -sS -o /dev/null http://a.cdn.example:8080/fork
            curl -s http://files.example:8080/no-name http://a.cdn.example:8443/no-port \
              http://unknown.cdn.example:8080/ || true""",
        )
        report = traffic(child)
    assert seen[-1] == "/fork"
    assert having(report["dns"], name="files.example", result="refused")
    assert having(report["connections"], port=8443, outcome="denied")
    assert having(report["egress"], host="unknown.cdn.example", outcome="denied")
    assert "egress to unknown.cdn.example:8080 denied" in (cli.home / "server.log").read_text()


def test_a_connection_ends_with_its_sandbox(lab):
    with socket.create_server((OUTSIDE, 7000)) as listener:
        listener.settimeout(300)
        with create(lab[1], allow=["files.example:7000"]) as box:
            run(box, "exec 3<>/dev/tcp/files.example/7000; (cat <&3 >&3 &) >/dev/null 2>&1")
            outside, _ = listener.accept()
            outside.settimeout(300)
            outside.sendall(b"!")
            assert outside.recv(1) == b"!"
            only(traffic(box)["second_stages"], port=7000, content_preview="!")
        with outside:
            assert outside.recv(1) == b""


def test_a_url_is_detonated_as_the_file_that_it_serves(lab, seen):
    url = "https://files.example:8443/stage.bin?id=1"
    report = lab[0].json("detonate", url, "--allow", "files.example:8443")
    assert (report["sample"]["name"], report["sample"]["sha256"]) == ("stage.bin", sha256(STAGE))
    assert seen[-1] == "/stage.bin?id=1"
