"""Many sandboxes at once, many in a row, and a server that keeps being killed."""

import os
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from blastcell import BlastcellError, Sandbox, Snapshot

from tests.support import is_running, wait_for

pytestmark = pytest.mark.timeout(3600)


def descendants(pid):
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
    found = {pid}
    while more := {child for child, parent in parents.items() if parent in found} - found:
        found |= more
    return found - {pid}


def holdings(cli):
    """Everything of the server's that could leak."""
    cli("gc")
    pid = cli.json("start")["pid"]
    family = descendants(pid)
    namespaces, descriptors = set(), 0
    for link in (link for member in family for link in Path(f"/proc/{member}/ns").glob("*")):
        with suppress(OSError):
            namespaces.add(os.readlink(link))
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):
            descriptors += bool(os.readlink(link))
    return {
        "processes": len(family),
        "namespaces": len(namespaces),
        "descriptors": descriptors,
        "threads": len(os.listdir(f"/proc/{pid}/task")),
        "files": sum(1 for path in cli.home.rglob("*") if "audit" not in path.name),
    }


def assert_returns_to(cli, before):
    with suppress(AssertionError):
        wait_for(lambda: all(now <= before[key] for key, now in holdings(cli).items()), 30)
    after = holdings(cli)
    assert {key: (before[key], now) for key, now in after.items() if now > before[key]} == {}


@pytest.fixture
def before(own):
    own("run", "--", "true")
    return holdings(own)


def test_200_sandboxes_at_once(own, before):
    with own.client() as client, ThreadPoolExecutor(4) as pool:

        def start(number):
            box = Sandbox.create(ttl_seconds=3600, wait_seconds=600, client=client)
            box.filesystem.write("/number", str(number))
            return box

        boxes = list(pool.map(start, range(200)))
        said = pool.map(lambda box: box.exec(["cat", "/number"]).stdout, boxes)
        assert list(said) == [str(number) for number in range(200)]
        list(pool.map(Sandbox.kill, boxes))
    assert_returns_to(own, before)


def test_2000_cycles_leak_nothing(own, before):
    with own.client() as client, ThreadPoolExecutor(2) as pool:

        def cycle(number):
            with Sandbox.create(client=client) as box:
                return box.exec(["echo", str(number)]).stdout == f"{number}\n"

        assert all(pool.map(cycle, range(2000)))
    assert_returns_to(own, before)


def test_nothing_acknowledged_is_lost_when_the_server_is_killed(own):
    chance = random.Random(1)
    own("gc")
    baked = set(os.listdir(own.home / "layers"))
    snapshots, sleepers = {}, {}
    for turn in range(40):
        with own.client() as client:
            box = Sandbox.create(ttl_seconds=3600, client=client)
            box.filesystem.write("/turn", str(turn))
            server = own.json("start")["pid"]
            family = descendants(server)
            # Early turns are killed within the operations, and some later ones after them.
            delay = chance.uniform(0, 0.02 * turn)
            killer = threading.Timer(delay, os.kill, (server, signal.SIGKILL))
            killer.start()
            with suppress(BlastcellError):
                if turn % 2:
                    snapshots[box.snapshot().id] = turn
                box.hibernate()
                sleepers[box.id] = turn
            killer.join()
        wait_for(lambda doomed=family | {server}: not any(map(is_running, doomed)))

    assert snapshots and 0 < len(sleepers) < 40
    with own.client() as client:
        found = {item.id: item for item in Snapshot.list(client=client)}
        found |= {item.id: item for item in Sandbox.list(client=client)}
        assert set(found) >= set(snapshots) | set(sleepers)
        # What was stored without being acknowledged must be whole too.
        for name, item in found.items():
            with item.fork() if isinstance(item, Snapshot) else item as box:
                turn = int(box.filesystem.read("/turn"))
            assert turn == (snapshots | sleepers).get(name, turn)
            if isinstance(item, Snapshot):
                item.delete()
    own("gc")
    assert set(os.listdir(own.home / "layers")) == baked
