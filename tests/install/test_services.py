"""The package's units under systemd, set up with the commands of the manual."""

import json

import pytest

from tests.support.cluster import cluster_file
from tests.support.engines import nats_and_s3

DETONATE = "blastcell detonate --json /usr/share/doc/blastcell/examples/dropper.sh"


@pytest.fixture(scope="module", autouse=True)
def booted(machine):
    machine("env | grep ^BLASTCELL_ >/etc/default/blastcell", "root")
    with machine.under_systemd():
        yield


@pytest.fixture(autouse=True)
def journal(machine):
    """pytest shows it after a failure."""
    yield
    print(machine("journalctl --lines 60 --unit 'blastcell*'", "root"))


def remote(machine, state):
    key = machine(f"BLASTCELL_HOME={state} blastcell key create soar --role submit", "root")
    return f"export BLASTCELL_API=http://127.0.0.1:8470 BLASTCELL_API_KEY={key};"


def test_the_shared_server_detonates_and_outlasts_a_crash(machine):
    state = "/var/lib/blastcell"
    machine("systemctl enable --now blastcell", "root")
    user = remote(machine, state)
    report = json.loads(machine(f"{user} {DETONATE}"))
    assert (report["status"], report["verdict"]) == ("complete", "malicious")

    machine(
        """systemctl kill --signal KILL blastcell
        until [ $(systemctl show -P NRestarts blastcell) = 1 ]; do sleep 0.1; done
        systemctl start blastcell""",
        "root",
    )
    assert report["job"] in machine(f"{user} blastcell job ls")

    machine("systemctl disable --now blastcell", "root")
    assert machine("systemctl show -P Result blastcell", "root") == "success"
    as_root = f"export BLASTCELL_HOME={state}; blastcell stop; ! blastcell key ls 2>&1"
    assert "start that server first" in machine(as_root, "root")
    assert machine(f"find {state} ! -user blastcell", "root") == ""


def test_a_cluster_detonates_and_its_worker_drains(machine, tmp_path):
    machine.install("libcurl4 libnats3.4")  # The package only recommends them.
    with nats_and_s3(tmp_path) as (nats, s3):
        settings = cluster_file(nats, s3, "lab").replace(str(nats.certificate), "ca.pem")
        machine(
            f"""mkdir -p /etc/blastcell; cd /etc/blastcell
            echo '{nats.certificate.read_text()}' >ca.pem
            echo '{settings}' >cluster.toml; chown blastcell cluster.toml; chmod 600 cluster.toml
            systemctl enable --now blastcell-api blastcell-worker""",
            "root",
        )
        user = remote(machine, "/var/lib/blastcell-api")
        report = json.loads(machine(f"{user} {DETONATE}"))
        assert (report["status"], report["verdict"]) == ("complete", "malicious")
        units = "blastcell-worker blastcell-api"
        machine(f"systemctl stop {units}", "root")
        assert machine(f"systemctl show -P Result {units}", "root").split() == ["success"] * 2
