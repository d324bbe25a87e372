"""One short tour of a cluster. The slow suite `cluster` has the faults."""

import subprocess
from contextlib import ExitStack

import pytest

from tests.support import wait_for
from tests.support.cluster import Cluster, keep_templates
from tests.support.engines import nats_and_s3


@pytest.fixture
def cluster(own, tmp_path):
    with nats_and_s3(tmp_path) as (nats, s3), ExitStack() as stack:
        made = Cluster(tmp_path, nats, s3, "tour")
        stack.callback(made.stop)
        keep_templates(own, "base")
        own("cluster", "import", "--cluster", made.file)
        made.serve()
        yield made


def test_a_sandbox_and_a_job_outlive_their_first_worker(cluster, tmp_path):
    cli, first = cluster.cli, cluster.worker("first")
    box = cli.line("sandbox", "create")
    cli("sandbox", "exec", box, "--", "sh", "-c", "echo remembered >/dev/shm/note")
    (tmp_path / "slow.toml").write_text('name = "slow"\nsetup = "sleep 5"\n')
    job = cluster.submit_template(tmp_path / "slow.toml")
    cluster.until(job, "running")
    cli("sandbox", "hibernate", box)
    first.kill()
    cluster.worker("second")
    assert cli.line("sandbox", "exec", box, "--", "cat", "/dev/shm/note") == "remembered"
    done = cluster.until(job, "done")
    assert (done["worker"], done["interruptions"]) == ("second", 1)
    states = {name: worker["state"] for name, worker in cluster.fleet().items()}
    assert states == {"first": "lost", "second": "ready"}


def test_a_key_that_another_server_revokes_loses_its_shell_and_forward(cluster):
    cli, worker, (other, _) = cluster.cli, cluster.worker("first"), cluster.serve("other")
    env = {"BLASTCELL_API_KEY": cli.line("key", "create", "leaver", "--role", "submit")}
    box = cli.line("sandbox", "create", env=env)
    # Slow enough for the reply to begin before the worker's has come.
    late = cluster.client.request(
        "POST", f"/v1/sandboxes/{box}/exec", {"cmd": "sleep 7; echo late"}
    )
    assert late["stdout"] == "late\n"
    cli("sandbox", "forward", box, 80, env=env)
    assert [forward["key"] for forward in cli.json("sandbox", "forwards", box)] == ["leaver"]
    words = ("sandbox", "exec", box, "--", "sh", "-c", "echo up; cat")
    with cli.spawn(*words, env=env, stdin=subprocess.PIPE) as shell:
        shell.stdout.readline()
        assert '"key":"leaver"' in (worker.cli.home / "audit.log").read_text()
        assert other.call("DELETE", "/v1/keys/leaver").status == 204
        assert shell.wait(120) == 125
    wait_for(lambda: cli.json("sandbox", "forwards", box) == [])
