"""A template in use gets VMMs that have run the lab's warm-up, and nothing else."""

import os
from pathlib import Path

import pytest

from tests.support import wait_for


def emulators(server):
    """The processor time of each QEMU below the server, by its pid."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, fields = stat.read_text().rsplit(")", 1)
            found[int(stat.parent.name)] = (name, fields.split())
        except OSError:
            continue

    def is_below(pid):
        return pid == server or (pid in found and is_below(int(found[pid][1][1])))

    return {
        pid: int(fields[11]) + int(fields[12])
        for pid, (name, fields) in found.items()
        if "(qemu-system" in name and is_below(pid)
    }


@pytest.fixture
def lab(own):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("a warm-up waits for an idle processor")
    with own.client() as client:
        yield own, client


def create_in_a_warm_slot(cli, client, **request):
    def attempt():
        client.request("POST", "/v1/gc")  # It waits for the slots.
        box = client.request("POST", "/v1/sandboxes", request)
        if not box["rewound"]:
            cli("sandbox", "rm", box["id"])
        return box["rewound"] and box

    return wait_for(attempt, 300)


def test_each_serves_one_sandbox_with_its_own_settings(lab):
    cli, client = lab
    script = "ls /tmp; echo a >/tmp/a; hostname; date +%Y; curl -s -o /dev/null http://a.example/"
    pids = []
    for name in ("one", "two"):
        box = create_in_a_warm_slot(cli, client, hostname=name, clock="2031-04-05")
        said = cli("sandbox", "exec", box["id"], "--", "sh", "-c", script).stdout
        assert said == f"{name}\n2031\n"
        pids.append(box["pids"][0])
        cli("sandbox", "rm", box["id"])
    server = cli.json("start")["pid"]
    assert pids[0] != pids[1]
    wait_for(lambda: not set(pids) & set(emulators(server)))


def test_they_are_few_and_go_with_their_template(lab, tmp_path):
    cli, client = lab
    (tmp_path / "t.toml").write_text('name = "t"\nsetup = "true"')
    cli("template", "build", tmp_path / "t.toml")
    cli("sandbox", "rm", create_in_a_warm_slot(cli, client, template="t")["id"])
    client.request("POST", "/v1/gc")
    server = cli.json("start")["pid"]
    assert len(emulators(server)) <= 2 + 2 + 1  # Empty, warm, and being warmed.
    cli("template", "rm", "t")
    client.request("POST", "/v1/gc")
    wait_for(lambda: len(emulators(server)) <= 2)
