"""What AWS does and SeaweedFS does not, played by a mock on loopback."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.cli import Cli

REGION = "eu-central-1"


class Aws(ThreadingHTTPServer):
    """It starts with no bucket, takes only the `current` token, and times out every other PUT."""

    def __init__(self):
        self.objects, self.logins, self.puts = None, set(), 0
        self.current, self.on_expired = "first", lambda: None
        super().__init__(("127.0.0.1", 0), Handler)

    def answer(self, method, path, headers, body):
        login = re.search(f"Credential=(\\w+)/\\d+/{REGION}/s3/", headers["Authorization"])
        if not login or "x-amz-security-token" not in headers["Authorization"]:
            return 403, "InvalidAccessKeyId"
        if headers["x-amz-security-token"] != self.current:
            self.on_expired()
            return 400, "ExpiredToken"
        self.logins.add(login[1])
        if (method, path) == ("PUT", "/lab"):
            if f"<LocationConstraint>{REGION}<".encode() not in body:
                return 400, "IllegalLocationConstraintException"
            self.objects = {}
        elif self.objects is None:
            return 404, "NoSuchBucket"
        elif "list-type" in path:
            return 200, b"<ListBucketResult/>"
        elif method == "PUT":
            self.puts += 1
            if self.puts % 2:
                return 400, "RequestTimeout"
            self.objects[path] = body
        elif path not in self.objects:
            return 404, "NoSuchKey"
        return 200, self.objects.get(path, b"") if method == "GET" else b""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, reply = self.server.answer(self.command, self.path, self.headers, body)
        if status != 200:
            reply = f"<Error><Code>{reply}</Code></Error>".encode()
        self.send_response(status)
        self.send_header("Content-Length", len(reply))
        self.end_headers()
        self.wfile.write(reply if self.command != "HEAD" else b"")

    do_HEAD = do_PUT = do_GET  # noqa: N815

    def log_message(self, *_words):
        pass


@pytest.fixture
def aws(bare, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    with Aws() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f'endpoint = "http://127.0.0.1:{server.server_port}"'
        s3 = f'[s3]\n{endpoint}\nbucket = "lab"\nregion = "{REGION}"\n'
        bare.file.write_text(bare.file.read_text().partition("[s3]")[0] + s3)
        yield server
        server.shutdown()


def upload(api, content):
    files = f"/v1/uploads/{api.call('POST', '/v1/uploads').json['id']}/files"
    return api.call("PUT", f"{files}?name=a", content).status


def test_the_standard_variables_make_and_fill_a_bucket(bare, aws, monkeypatch):
    for name, value in {
        "ACCESS_KEY_ID": "ENV",
        "SECRET_ACCESS_KEY": "s",
        "SESSION_TOKEN": "first",
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    assert upload(bare.serve()[0], b"content") == 200
    assert aws.logins == {"ENV"} and aws.objects


def test_a_profiles_keys_are_renewed_in_their_file(bare, aws, monkeypatch, tmp_path):
    def save(token):
        keys = (
            f"aws_access_key_id = {token}\r\naws_secret_access_key=s\r\naws_session_token = {token}"
        )
        (tmp_path / "credentials").write_text(f"\ufeff# ours\r\n[default]\r\n[lab.prod]\r\n{keys}")

    save("first")
    refusal = Cli(tmp_path / "home")("serve", "--cluster", bare.file, status=2).stderr
    assert "has no keys in [default]" in refusal
    monkeypatch.setenv("AWS_PROFILE", "lab.prod")
    api, _ = bare.serve()
    aws.current, aws.on_expired = "second", lambda: save("second")
    assert upload(api, b"content") == 200
    assert aws.logins == {"first", "second"}
