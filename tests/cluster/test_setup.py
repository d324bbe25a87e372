"""Joining, credentials, and moving a single host in."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support import BINARY, wait_for
from tests.support.cli import Cli
from tests.support.engines import Nats, make_certificate


def refusal(cluster, text, status=3):
    (cluster.folder / "wrong.toml").write_text(text)
    cli = Cli(cluster.folder / "refused")
    return cli(
        "worker", "--cluster", cluster.folder / "wrong.toml", status=status, timeout=60
    ).stderr


def test_a_single_host_loads_neither_client_and_has_no_workers(empty):
    libraries = subprocess.run(["ldd", BINARY], capture_output=True, text=True, check=True).stdout
    assert "libc.so" in libraries and "nats" not in libraries and "curl" not in libraries
    assert empty.json("workers") == []


@pytest.mark.parametrize("engine", ["nats", "s3"])
def test_wrong_credentials_and_strange_certificates_are_refused(bare, engine, tmp_path):
    good = bare.file.read_text()
    secret, name = (bare.nats.password, "NATS") if engine == "nats" else (bare.s3.secret, "bucket")
    said = refusal(bare, good.replace(secret, "not-" + secret))
    assert name in said and ("uthoriz" in said or "403" in said) and secret not in said

    ours, stranger = str(bare.s3.certificate), str(make_certificate(tmp_path, "stranger")[0])
    before, after = good.split("[s3]")
    parts = [before.replace(ours, stranger), after]
    if engine == "s3":
        parts = [before, after.replace(ours, stranger)]
    said = refusal(bare, "[s3]".join(parts))
    assert name in said and "certificate" in said


def test_a_trusted_certificate_for_another_host_is_refused(bare, tmp_path):
    other = Nats(tmp_path / "other", make_certificate(tmp_path, "other", "192.0.2.1"))
    try:
        text = bare.file.read_text().replace(str(bare.nats.certificate), str(other.certificate), 1)
        text = text.replace(f":{bare.nats.nodes[0].port}", f":{other.nodes[0].port}")
        assert "mismatch" in refusal(bare, text.replace(bare.nats.password, other.password))
    finally:
        other.stop()


def test_a_bucket_is_not_used_with_another_clusters_records(bare, certificate, tmp_path):
    bare.serve()
    fresh = Nats(tmp_path / "fresh", certificate)
    try:
        text = bare.file.read_text().replace(bare.nats.password, fresh.password)
        text = text.replace(f":{bare.nats.nodes[0].port}", f":{fresh.nodes[0].port}")
        assert "do not hold the same cluster" in refusal(bare, text)
    finally:
        fresh.stop()


def test_two_workers_cannot_share_a_name(cluster):
    words = ("worker", "--cluster", cluster.file, "--name", "A")
    assert "another worker is called a" in Cli(cluster.folder / "twin")(*words, status=3).stderr


def test_a_single_host_moves_in(cluster, single_host):
    host, old = single_host
    assert host.json("cluster", "import", "--cluster", cluster.file) == {}
    cli = cluster.cli
    report = cluster.api.call("GET", f"/v1/jobs/{old['job']}/report", key=old["key"]).json
    assert report["run"]["stdout"] == "from the single host\n"
    fork = cli.line("sandbox", "create", "--snapshot", old["snapshot"])
    for box in fork, old["sandbox"]:
        assert cli.line("sandbox", "exec", box, "--", "cat", "/dev/shm/note") == "older"
        cli("sandbox", "rm", box)
    trusting = cli("run", "--", "curl", "-sS", "https://www.example.com/")
    assert "baking" not in trusting.stderr


def test_an_import_into_a_cluster_with_another_authority_is_refused(bare, single_host):
    bare.worker("early")
    said = single_host[0]("cluster", "import", "--cluster", bare.file, status=3).stderr
    assert "before the cluster's first worker" in said


def descendants(pid):
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            is_child = f"\nPPid:\t{pid}\n" in status.read_text()
        except OSError:
            continue
        if is_child:
            yield int(status.parent.name)
            yield from descendants(status.parent.name)


def test_no_credential_reaches_a_vmm_or_a_helper(cluster):
    box = cluster.cli.json("sandbox", "create", "--worker", "a")
    worker = cluster.workers["a"].process.pid
    table = Path(f"/proc/{worker}/net/tcp").read_text().splitlines()[1:]
    connections = {f"socket:[{line.split()[9]}]" for line in table}
    children = set(descendants(worker))
    assert connections and children >= set(box["pids"])
    for pid in children:
        told = b"".join(Path(f"/proc/{pid}/{name}").read_bytes() for name in ("environ", "cmdline"))
        assert cluster.nats.password.encode() not in told and cluster.s3.secret.encode() not in told
        assert not connections & {os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()}
    assert not Path(f"/proc/{box['pids'][0]}/root{cluster.folder}").exists()
    cluster.cli("sandbox", "rm", box["id"])


def test_two_api_servers_share_keys_and_uploads(cluster):
    one = cluster.api
    two, process = cluster.serve("second")
    key = cluster.cli.line("key", "create", "shared")
    upload = wait_for(lambda: two.call("POST", "/v1/uploads", key=key).json.get("id"))
    files = f"/v1/uploads/{upload}/files"
    assert one.call("PUT", files + "?name=t.toml", b'name = "plain"\n').status == 200
    assert two.call("PUT", files + "?name=../out", b"").status == 400
    request = {"kind": "template", "upload": upload, "options": {"file": "t.toml"}}
    job = two.call("POST", "/v1/jobs", request).json["id"]
    assert one.call("POST", "/v1/jobs", request).status == 404
    cluster.cli("key", "rm", "shared")
    wait_for(lambda: two.call("GET", "/v1/jobs", key=key).status == 401, 30)
    process.kill()
    cluster.until(job, "done")
    assert one.call("GET", f"/v1/jobs/{job}/report").json["name"] == "plain"
