"""A `blastcell serve` on loopback, and plain HTTP calls to it."""

import http.client
import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from tests.support.cli import Cli


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Server:
    cli: Cli
    url: str
    key: str

    @property
    def address(self):
        return urlsplit(self.url).hostname, urlsplit(self.url).port

    @property
    def remote(self):
        """The variables that point the CLI or the SDK at this server."""
        return {"BLASTCELL_API": self.url, "BLASTCELL_API_KEY": self.key}

    def call(self, method, target, body=None, key=..., headers=None):
        key = self.key if key is ... else key
        headers = ({"Authorization": f"Bearer {key}"} if key else {}) | (headers or {})
        connection = http.client.HTTPConnection(*self.address, timeout=600)
        try:
            connection.request(
                method, target, json.dumps(body) if isinstance(body, dict) else body, headers
            )
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())
        finally:
            connection.close()


def loopback_certificate(folder, algorithm):
    """Makes a self-signed certificate for 127.0.0.1. Returns its path, and that of its key."""
    certificate, key = folder / "cert.pem", folder / "key.pem"
    request = f"openssl req -x509 -newkey {algorithm} -nodes -subj /CN=lab -addext"
    names = "subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), names, "-out", certificate, "-keyout", key], check=True)
    return certificate, key


@contextmanager
def serving(cli, *options, env=None, listen="127.0.0.1:0"):
    """Serves `cli`'s state folder on a free port, with one admin key, called "tests"."""
    cli("stop")
    words = ("serve", "--json", "--listen", listen, *options)
    with cli.spawn(*words, env=env, stderr=None) as process:
        url = json.loads(process.stdout.readline())["url"]
        cli("key", "rm", "tests", status=None)
        yield Server(cli, url, cli.line("key", "create", "tests"))
        process.terminate()
        assert process.wait(120) == 0
