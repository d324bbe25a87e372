"""One short tour of a cluster. The slow suite `cluster` has the faults."""

from contextlib import ExitStack

import pytest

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
