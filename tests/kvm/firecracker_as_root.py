"""What only Firecracker does, as root without CAP_SYS_ADMIN. test_backends.py runs this file."""

import os
import signal
from pathlib import Path

import pytest
from blastcell import Sandbox

from tests.support import BINARY, wait_for
from tests.support.cli import Cli
from tests.support.cluster import Cluster
from tests.support.engines import nats_and_s3
from tests.support.store import sql


def change_base(cli, change):
    cli("stop")
    sql(cli, f"UPDATE records SET body = {change} WHERE kind = 'snapshot'")


def test_its_jail_is_not_roots(client):
    with Sandbox.create(client=client) as box:
        assert client.request("GET", "/v1/platform")["backend"] == "firecracker"
        status = Path(f"/proc/{box.info['pids'][0]}/status").read_text()
        assert "Uid:\t65534\t" in status and "Groups:\t4242 \n" in status
        assert box.exec("curl -fsS http://one.example/ >/dev/null").exit_code == 0


def test_its_own_words_on_its_death_are_kept(client):
    with Sandbox.create(client=client) as box:
        os.kill(box.info["pids"][0], signal.SIGBUS)
        wait_for(lambda: box.status == "failed")
        cause = "Firecracker ended with status 149: Shutting down VM after intercepting signal 7"
        assert box.info["failure"].startswith(cause)


@pytest.mark.parametrize(
    ("feature", "cause"), [("model=", "a processor of model 1"), ("kernel=", "a host with Linux 1")]
)
def test_a_snapshot_of_another_kind_of_host_does_not_fit(own, feature, cause):
    change_base(own, f"replace(body, '\"{feature}', '\"{feature}1')")
    [base] = [each for each in own.json("template", "ls") if each["name"] == "base"]
    checks = {check["name"]: check for check in own.json("doctor")["checks"]}
    assert base["generation"] in checks["templates"]["detail"]
    assert f"it needs {cause}" in checks["templates"]["detail"]


def test_a_template_that_it_refuses_is_baked_again(own):
    change_base(own, "json_set(body, '$.devices.size', 1000, '$.backend_version', '1.16.0')")
    ran = own("run", "--", "echo", "ran")
    assert ran.stdout == "ran\n"
    assert "baking the base template again" in ran.stderr and "/snapshot/load" in ran.stderr


def test_a_worker_streams_a_snapshot_from_the_bucket(tmp_path):
    with nats_and_s3(tmp_path) as (nats, s3):
        cluster = Cluster(tmp_path, nats, s3, "streams", lease=600, patience=600)
        try:
            cluster.serve()
            cli = cluster.cli
            cli.env["BLASTCELL_API_TIMEOUT"] = "600"

            def worker(name):
                words = [BINARY, "worker", "--json", "--cluster", cluster.file, "--name", name]
                cluster.start(name, words, Cli(tmp_path / name, BLASTCELL_SLOTS="0"))

            worker("first")
            parent = cli.line("sandbox", "create", "--ttl", 3600)
            digest = "cat /dev/shm/memory /root/disk | sha256sum"
            fill = "head -c 8M /dev/urandom >/dev/shm/memory; head -c 4M /dev/urandom >/root/disk"
            fill += "; sync; echo 3 >/proc/sys/vm/drop_caches"
            expected = cli.line("sandbox", "exec", parent, "--", "sh", "-c", f"{fill}; {digest}")
            snapshot = cli.line("sandbox", "snapshot", parent)
            cli("sandbox", "rm", parent)

            worker("cold")
            child = cli.json("sandbox", "create", "--snapshot", snapshot, "--worker", "cold")
            assert "fresh_boot" not in child and cluster.fleet()["cold"]["backend"] == "firecracker"
            cache = tmp_path / "cold/cluster/cache"
            at_start = len(list(cache.iterdir()))
            assert cli.line("sandbox", "exec", child["id"], "--", "sh", "-c", digest) == expected
            assert len(list(cache.iterdir())) > at_start + (8 << 20) // (256 << 10)
        finally:
            cluster.stop()
