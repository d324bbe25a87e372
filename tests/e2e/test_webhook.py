"""Signed messages at the end of a job."""

import base64
import queue
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from standardwebhooks import Webhook

from tests.support.server import loopback_certificate, serving

SECRET = "whsec_" + base64.b64encode(b"0123456789" * 3).decode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.status
        self.send_response(status)
        self.send_header("Content-Length", 0)
        self.end_headers()
        message = Webhook(SECRET).verify(body, dict(self.headers))
        self.server.calls.put((status, self.path, self.headers["webhook-id"], message))

    def log_message(self, *_words):
        pass


@pytest.fixture
def receiver(tmp_path):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*loopback_certificate(tmp_path, "rsa:2048"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.status, server.calls, server.file = 204, queue.Queue(), tmp_path / "hook.toml"
        url = f"https://127.0.0.1:{server.server_port}/in/?sig=1"
        server.file.write_text(f'url = "{url}"\nsecret = "{SECRET}"\nca = "cert.pem"\n')
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def build(cli, folder, setup):
    (folder / "t.toml").write_text(f'name = "t"\nsetup = "{setup}"\n')
    return cli.line("template", "build", folder / "t.toml", "--detach")


def test_a_refused_message_outlasts_its_job_and_a_restart(own, receiver, tmp_path):
    receiver.status = 503
    with serving(own, "--webhook", receiver.file):
        job = build(own, tmp_path, "true")
        first, second = (receiver.calls.get(timeout=120) for _ in range(2))
        assert first == second
        assert first[1:3] == ("/in/?sig=1", job)
        assert (first[3]["type"], first[3]["data"]["state"]) == ("job.ended", "done")
        own("job", "rm", job)
    receiver.status = 204
    with serving(own, "--webhook", receiver.file):
        while (taken := receiver.calls.get(timeout=120))[0] != 204:
            pass
        assert taken[1:] == first[1:]
        cancelled = build(own, tmp_path, "sleep 600")
        own("job", "cancel", cancelled)
        _, _, following, message = receiver.calls.get(timeout=120)
        assert (following, message["data"]["state"]) == (cancelled, "cancelled")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('url = "https://a.example/"', "needs `url` and `secret`"),
        ('url = "https://a.example/"\nsecret = "hidden"', "24 bytes"),
        (f'url = "https://me:hidden@a.example/"\nsecret = "{SECRET}"', "no login"),
        (f'url = "a.example/hidden"\nsecret = "{SECRET}"', "http or https"),
    ],
)
def test_a_mistake_in_its_file_is_named_without_a_secret(empty, tmp_path, text, cause):
    (file := tmp_path / "hook.toml").write_text(text)
    error = empty("serve", "--webhook", file, status=2).stderr
    assert cause in error and "hidden" not in error
