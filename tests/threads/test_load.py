"""The server under ThreadSanitizer, while many callers use it at once."""

import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from blastcell import BlastcellError, Client, Job, Sandbox, detonate, triage

from tests.support import BUILD, wait_for
from tests.support.detonation import Detonator
from tests.support.recipes import EXAMPLES, write_triage
from tests.support.server import serving

pytestmark = pytest.mark.timeout(3600)

WATCHED = (
    "/healthz /metrics /v1/sandboxes /v1/tree /v1/snapshots /v1/templates /v1/jobs?q=a /v1/audit"
)


@pytest.fixture(scope="module")
def binary(blastcell, tmp_path_factory):
    """Beside the ordinary helpers, since a sanitizer needs what a jail takes away."""
    folder = tmp_path_factory.mktemp("sanitized")
    (folder / "libexec").symlink_to(BUILD / "libexec")
    Detonator(blastcell, folder)("true")  # Baking is slow enough without a sanitizer.
    return shutil.copy(BUILD / "threads/blastcell", folder)


@pytest.fixture
def client(binary, copy_home, tmp_path):
    """A race that the server meets at any time, its end included, fails the test."""
    options = f"log_path={tmp_path}/race exitcode=0 second_deadlock_stack=1"
    cli = copy_home(BLASTCELL_BIN=binary, TSAN_OPTIONS=options, BLASTCELL_KEEP_DAYS="1")
    assert "ThreadSanitizer" in cli("--version", env={"TSAN_OPTIONS": "help=1"}).stderr
    with serving(cli) as server, ThreadPoolExecutor() as pool:
        done = threading.Event()
        watcher = pool.submit(watch, server, done)
        yield Client(server.url, server.key)
        done.set()
        watcher.result()
    races = "".join(file.read_text() for file in tmp_path.glob("race.*"))
    if races:
        pytest.fail(races, pytrace=False)


def watch(server, done):
    """Reads all that there is to read, as consoles and monitors do, and changes the keys."""
    while not done.wait(0.5):
        for path in WATCHED.split():
            assert server.call("GET", path).status == 200, path
        for box in server.call("GET", "/v1/sandboxes").json:
            for part in "events", "logs", "network":
                server.call("GET", f"/v1/sandboxes/{box['id']}/{part}")
        assert server.call("POST", "/v1/keys", {"name": "passing"}).status == 201
        assert server.call("DELETE", "/v1/keys/passing").status == 204


def together(*tasks):
    with ThreadPoolExecutor(len(tasks)) as pool:
        return [future.result() for future in [pool.submit(task) for task in tasks]]


def test_many_callers_share_one_sandbox(client):
    box = Sandbox.create(ttl_seconds=3600, client=client)
    box.exec("echo page >/tmp/index.html; busybox httpd -p 80 -h /tmp", check=True)

    def commands():
        for number in range(10):
            assert box.exec("cat", stdin=b"%d" % number, on_stdout=len).stdout == str(number)

    def files():
        for number in range(5):
            box.filesystem.write("/tmp/file", bytes([number]) * (1 << 20))
            assert box.filesystem.read("/tmp/file") == bytes([number]) * (1 << 20)

    def traffic():
        box.exec("curl -fsS https://a.example/[1-3] http://b.example/[1-9]", check=True)

    def forwarded():
        port = urlsplit(box.forward(80)).port
        for _ in range(5):
            with socket.create_connection(("127.0.0.1", port)) as web:
                web.sendall(b"GET / HTTP/1.0\r\n\r\n")
                assert web.makefile("rb").read().endswith(b"page\n")

    def forks():
        for child in box.fork_many(2):
            child.hibernate()
            assert child.exec("cat /tmp/index.html").stdout == "page\n"
            child.kill()

    def snapshots():
        snapshot = box.snapshot()
        with snapshot.fork() as restored:
            snapshot.delete()
            client.request("POST", "/v1/gc")
            assert restored.exec("cat /tmp/index.html").stdout == "page\n"

    together(commands, commands, files, traffic, forwarded, forwarded, forks, forks, snapshots)
    box.kill()


def test_sandboxes_change_state_and_end_while_they_are_used(client):
    def fight(ttl):
        box = Sandbox.create(ttl_seconds=ttl, client=client)

        def repeat(*actions):
            for action in actions * 3:
                with suppress(BlastcellError):  # The others get in its way.
                    action()

        together(
            lambda: repeat(lambda: box.exec("echo x >>/x; sync; getent hosts a.example", 5)),
            lambda: repeat(box.pause, box.resume),
            lambda: repeat(box.hibernate, box.wake),
            lambda: repeat(lambda: box.fork().kill()),
        )
        together(lambda: repeat(lambda: box.exec("sleep 600")), lambda: repeat(box.kill))

    together(lambda: fight(2), lambda: fight(6), lambda: fight(3600))
    wait_for(lambda: Sandbox.list(client=client) == [])


def test_jobs_run_side_by_side(client, tmp_path):
    (endless := tmp_path / "endless").write_text(
        "while :; do getent hosts a.example; sleep 1; done"
    )
    file = write_triage(tmp_path, "touch /tmp/hit", versions=["1", "2"], attempts=3, trace=True)

    def verdict():
        return detonate(EXAMPLES / "dropper.sh", timeout=900, client=client).wait()["verdict"]

    def interrupted(how):
        job = detonate(endless, timeout=900, skip_sleeps=False, client=client)
        wait_for(lambda: "network: " in job.refresh().info.get("progress", ""), 900)
        how(job)
        return wait_for(lambda: job.state != "running" and job.state, 900)

    def results():
        return [version["result"] for version in triage(file, client=client).wait()["versions"]]

    assert together(
        verdict, verdict, results, lambda: interrupted(Job.finish), lambda: interrupted(Job.cancel)
    ) == ["malicious", "malicious", ["reproduced"] * 2, "done", "cancelled"]
    # The server is then stopped with this one under way.
    job = detonate(endless, timeout=900, client=client)
    wait_for(lambda: Sandbox.list({"job": job.id}, client=client), 900)
