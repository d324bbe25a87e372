import secrets

import pytest

from tests.support.cluster import Cluster, keep_templates
from tests.support.engines import S3, Nats, make_certificate


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def s3(tmp_path_factory, certificate, only_loopback):
    server = S3(tmp_path_factory.mktemp("s3") / "data", certificate)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def nats(tmp_path_factory, certificate, only_loopback):
    servers = Nats(tmp_path_factory.mktemp("nats"), certificate)
    yield servers
    servers.stop()


@pytest.fixture(scope="session")
def single_host(s3, blastcell, tmp_path_factory):
    """A state folder with a report, a snapshot, a hibernated sandbox and a key, and their names."""
    sample = tmp_path_factory.mktemp("sample") / "old.sh"
    sample.write_text("#!/bin/sh\necho from the single host\n")
    blastcell("detonate", sample)
    cli = blastcell.copy_to(tmp_path_factory.mktemp("single") / "home")
    keep_templates(cli, "base", "persona")
    job = cli.json("detonate", sample)["job"]
    box = cli.line("sandbox", "create", "--ttl", 86400)
    cli("sandbox", "exec", box, "--", "sh", "-c", "echo older >/dev/shm/note")
    snapshot = cli.line("sandbox", "snapshot", box)
    cli("sandbox", "hibernate", box)
    key = cli.line("key", "create", "older")
    yield cli, {"job": job, "sandbox": box, "snapshot": snapshot, "key": key}
    cli("stop")


@pytest.fixture(scope="session")
def imported(tmp_path_factory, nats, s3, single_host):
    made = Cluster(tmp_path_factory.mktemp("cluster"), nats, s3, "main")
    single_host[0]("cluster", "import", "--cluster", made.file)
    made.serve()
    yield made
    made.stop()


@pytest.fixture
def cluster(imported):
    """The cluster that most tests share, with the workers `a` and `b`."""
    imported.only("a", "b")
    return imported


@pytest.fixture
def bare(tmp_path, nats, s3):
    """A cluster with nothing in it, and nothing started."""
    made = Cluster(tmp_path, nats, s3, "bare-" + secrets.token_hex(4))
    yield made
    made.stop()


@pytest.fixture
def waiter(cluster, tmp_path):
    """Submits a sample that waits for so many seconds, and returns the job's id."""

    def submit(seconds, *options):
        sample = tmp_path / f"{secrets.token_hex(4)}.sh"
        sample.write_text(f"#!/bin/sh\nsleep {seconds}\necho waited # {sample.name}\n")
        words = ("--detach", "--real-sleeps", "--timeout", 600, *options)
        return cluster.cli.line("detonate", sample, *words)

    return submit
