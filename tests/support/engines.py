"""Real NATS and S3 servers on loopback, with TLS and credentials."""

import hashlib
import json
import secrets
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support import CACHE, wait_for

_ports = iter(range(secrets.choice(range(10_000, 20_000, 200)), 22_000))


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def make_certificate(folder, name="server", address="127.0.0.1"):
    """Signed by itself, and so its own authority."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
    files = ["-addext", f"subjectAltName=IP:{address}", "-out", certificate, "-keyout", key]
    subprocess.run(["openssl", *words.split(), *files], check=True, capture_output=True)
    return certificate, key


class Daemon:
    def __init__(self, folder, words, port):
        self.folder, self.words, self.port = folder, [str(word) for word in words], port
        self.start()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.words, stdout=log, stderr=log, cwd=self.folder)
        wait_for(lambda: _listens(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]

    def stop(self):
        self.process.kill()
        self.process.wait()


class Nats:
    def __init__(self, folder, certificate, count=1):
        self.password = secrets.token_hex(12)
        self.certificate = certificate[0]
        routes = [next(_ports) for _ in range(count)]
        self.nodes, self.monitors = [], []
        for number, route in enumerate(routes):
            port, monitor, home = next(_ports), next(_ports), folder / f"nats{number}"
            config = {
                "server_name": f"n{number}",
                "listen": f"127.0.0.1:{port}",
                "http": f"127.0.0.1:{monitor}",
                "jetstream": {"store_dir": str(home)},
                "authorization": {"user": "lab", "password": self.password, "timeout": 20},
                "tls": {"cert_file": str(certificate[0]), "key_file": str(certificate[1])}
                | {"timeout": 20},
            }
            if count > 1:
                urls = [f"nats://127.0.0.1:{other}" for other in routes]
                config["cluster"] = {"name": "c", "listen": f"127.0.0.1:{route}", "routes": urls}
            home.mkdir(parents=True)
            (home / "config").write_text(json.dumps(config))
            self.nodes.append(Daemon(home, ["nats-server", "-c", "config"], port))
            self.monitors.append(monitor)

    def stop(self):
        for node in self.nodes:
            node.stop()


def find_weed():
    weed = shutil.which("weed") or shutil.which("weed", path=CACHE / "seaweedfs/bin")
    if not weed:
        pytest.skip("SeaweedFS is missing: put `weed` or `micromamba` on PATH")
    return weed


class S3(Daemon):
    """SeaweedFS."""

    def __init__(self, folder, certificate):
        weed = find_weed()
        self.certificate, self.secret = certificate[0], secrets.token_hex(12)
        folder.mkdir(parents=True)
        credentials = [{"accessKey": "lab", "secretKey": self.secret}]
        identity = {"name": "lab", "credentials": credentials, "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = {part: next(_ports) for part in ("master", "volume", "filer", "s3")}
        words = ["-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-volume.max=64"]
        words += ["-master.telemetry=false"]
        words += ["-master.raftHashicorp", "-master.electionTimeout=1s"]
        words += ["-master.volumeSizeLimitMB=1024", "-s3", "-s3.config=s3.json"]
        words += ["-s3.port.iceberg=0"]
        words += ["-volume.minFreeSpace=0"]  # Else it takes no writes with 1% of a large disk left.
        words += [f"-{part}.port={port}" for part, port in ports.items()]
        words += [f"-s3.cert.file={certificate[0]}", f"-s3.key.file={certificate[1]}"]
        super().__init__(folder, [weed, *words], ports["s3"])
        self.ports = [port + grpc for port in ports.values() for grpc in (0, 10_000)]
        try:
            self._warm_up()
        except BaseException:
            self.stop()
            raise

    def _warm_up(self):
        """The port opens early: for 15 s from its election, a 4.18 master with a volume holds all
        writes. The first object makes that volume, so only the second shows that the hold is over.
        The bucket `lab` is left for blastcell to make."""
        self.call("PUT", "", bucket="warm-up")
        for key in ("first", "second"):
            self.call("PUT", key, bytes(1 << 16), bucket="warm-up")

    def stop(self):
        super().stop()
        for port in self.ports:
            for left_behind in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                left_behind.unlink()

    def call(self, method, key, body=b"", bucket="lab"):
        words = ["curl", "-fsS", "--noproxy", "*", "--cacert", self.certificate, "-X", method]
        words += ["--retry", "5", "--max-time", "60"]
        words += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"lab:{self.secret}"]
        words += ["-H", f"x-amz-content-sha256: {hashlib.sha256(body).hexdigest()}"]
        if body:
            words += ["-H", "Content-Type: application/octet-stream", "--data-binary", "@-"]
        url = f"https://127.0.0.1:{self.port}/{bucket}/{key}"
        return subprocess.run([*words, url], input=body, capture_output=True, check=True).stdout


@contextmanager
def nats_and_s3(folder):
    certificate = make_certificate(folder)
    with ExitStack() as stack:
        s3 = S3(folder / "s3", certificate)
        stack.callback(s3.stop)
        nats = Nats(folder, certificate)
        stack.callback(nats.stop)
        yield nats, s3
