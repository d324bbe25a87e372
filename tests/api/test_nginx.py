"""Behind a real nginx, with nothing but `proxy_pass`."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from blastcell import BadInputError, Client, Job, Sandbox, ServerLostError

from tests.support import is_running, wait_for
from tests.support.nginx import nginx
from tests.support.server import serving


@pytest.fixture(scope="module")
def url(server, tmp_path_factory):
    with nginx(tmp_path_factory.mktemp("nginx"), server.url) as address:
        yield address


@pytest.fixture(scope="module")
def box(server, url):
    return Sandbox.create(ttl_seconds=3600, client=Client(url, server.key))


def curl(server, *words):
    command = ["curl", "-qs", "--noproxy", "*", "-H", f"Authorization: Bearer {server.key}", *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_quiet_calls_outlast_its_timeout(server, url, box):
    env, script = server.remote | {"BLASTCELL_API": url}, "sleep 70; echo awake"
    path, body = f"/v1/sandboxes/{box.id}/exec", json.dumps({"cmd": script})
    doomed = Sandbox.create(client=box.client)
    calls = [
        lambda: server.cli("sandbox", "exec", box.id, "--", "sh", "-c", script, env=env).stdout,
        lambda: box.exec(script).stdout,
        lambda: box.client.request("POST", path, {"cmd": script})["stdout"],
        lambda: json.loads(curl(server, url + path, "-d", body).stdout)["stdout"],
        lambda: curl(server, f"{url}{path}/stream", "-d", body).stdout,
        lambda: curl(server, f"{url}/v1/sandboxes/{doomed.id}/exec", "-d", '{"cmd": "sleep 600"}'),
    ]
    with ThreadPoolExecutor(len(calls)) as pool:
        *whole, streamed, lost = [pool.submit(call) for call in calls]
        assert [one.result() for one in whole] == ["awake\n"] * 4
        assert '"chunk":"awake\\n"' in streamed.result()
        doomed.kill()
        # Its reply began as a success, so it must not end as one.
        assert lost.result().returncode != 0 and "guest_lost" in lost.result().stdout


def test_output_is_not_held_back_and_files_arrive_whole(server, url, box):
    body = {"cmd": "echo first; sleep 600"}
    events = box.client.events("POST", f"/v1/sandboxes/{box.id}/exec/stream", body)
    assert next(events) == ("stdout", {"chunk": "first\n"})
    box.exec("head -c 20000000 /dev/zero >/tmp/large", check=True)
    assert box.filesystem.read("/tmp/large") == bytes(20_000_000)
    with pytest.raises(BadInputError, match="proxy answered 413"):
        box.filesystem.write("/tmp/large", bytes(2 << 20))


def test_a_download_that_is_cut_is_no_success(server, url, box):
    doomed = box.fork()
    doomed.exec("truncate -s 20G /tmp/endless", check=True)
    blocks = doomed.filesystem.stream("/tmp/endless")
    next(blocks)
    doomed.kill()
    with pytest.raises(ServerLostError):
        sum(len(block) for block in blocks)


def test_browsers_and_monitors_get_through(server, url):
    def status(*words):
        return curl(server, "-o", os.devnull, "-w", "%{http_code}", *words).stdout

    post = ("-X", "POST", f"{url}/v1/uploads", "-H")
    assert status(*post, f"Origin: http://{urlsplit(url).netloc}") == "201"
    assert status(*post, "Origin: http://a.example", "-H", "Sec-Fetch-Site: cross-site") == "403"
    assert status("--head", f"{url}/healthz", "-H", "Authorization:") == "200"


def test_waiting_for_a_job_outlasts_its_error_page(own, tmp_path):
    inputs = {"t.toml": b'name = "t"\nsetup = "sleep 600"'}
    with serving(own) as first:
        job = Job.submit("template", {"file": "t.toml"}, inputs, client=own.client()).id
    listen = ("serve", "--json", "--listen", urlsplit(first.url).netloc)
    with nginx(tmp_path, first.url) as url, ThreadPoolExecutor(1) as pool:
        env = first.remote | {"BLASTCELL_API": url}
        assert "502" in own("job", "ls", env=env, status=3).stderr
        with own.spawn(*listen) as server:
            pid = json.loads(server.stdout.readline())["pid"]
            waiting = pool.submit(Job.get(job, client=Client(environment=env)).wait)
            with own.spawn("job", "show", job, "--wait", env=env) as command:
                command.stderr.readline()
                os.kill(pid, signal.SIGKILL)
                wait_for(lambda: not is_running(pid))
                wait_for(lambda: (tmp_path / "access.log").read_text().count('" 502 ') > 14)
                with own.spawn(*listen) as second:
                    second.stdout.readline()
                    own("job", "cancel", job)
                    assert "cancelled" in command.stderr.read()
                    assert "cancelled" in str(waiting.exception())
