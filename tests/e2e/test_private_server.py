"""The server that commands start for themselves."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import BINARY, BUILD, is_running, wait_for
from tests.support.cli import Cli


def test_first_runs_at_once_share_one_server(empty):
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: empty.json("start")["pid"], range(6)))) == 1
    assert empty.home.stat().st_mode & 0o077 == 0
    assert (empty.home / "api.sock").stat().st_mode & 0o077 == 0


def test_a_long_state_path_works(tmp_path):
    cli = Cli(tmp_path / ("long " * 40) / ("é" * 100))
    assert cli.json("sandbox", "ls") == cli.client().request("GET", "/v1/sandboxes") == []
    assert cli.json("stop") == {"stopped": True}
    assert cli.json("stop") == {"stopped": False}


def test_it_leaves_once_it_has_nothing_to_watch(copy_home):
    cli = copy_home(BLASTCELL_LINGER="1")
    box = cli.json("sandbox", "create", "--ttl", 4)
    wait_for(lambda: not (cli.home / "api.sock").exists())
    assert not any(map(is_running, box["pids"]))
    assert (cli.home / "server.log").read_text().count("without waiting") == 0


def test_it_leaves_when_its_folder_is_deleted(empty):
    pid = empty.json("start")["pid"]
    shutil.rmtree(empty.home)
    wait_for(lambda: not is_running(pid), 50)


def test_a_bad_setting_is_named(empty):
    assert "BLASTCELL_JOBS" in empty("gc", env={"BLASTCELL_JOBS": "many"}, status=2).stderr


def test_an_unused_server_of_another_build_is_replaced(empty, tmp_path):
    pid = empty.json("start")["pid"]
    assert empty.json("start")["pid"] == pid
    rebuilt = shutil.copy(BINARY, tmp_path)
    (tmp_path / "libexec").symlink_to(BUILD / "libexec")
    assert json.loads(empty("start", "--json", executable=rebuilt).stdout)["pid"] != pid
    assert not is_running(pid)


def test_other_settings_replace_an_unused_server_but_never_apply_silently(own):
    other = {"BLASTCELL_SLOTS": "1"}
    assert own.json("start")["pid"] != own.json("start", env=other)["pid"]
    box = own.line("sandbox", "create")
    assert "blastcell stop" in own("run", "true", env=other, status=125).stderr
    own("sandbox", "exec", box, "true", env=other)


def test_require_kvm_refuses_emulation(copy_home):
    cli = copy_home(BLASTCELL_ACCEL="tcg")
    assert "KVM is required" in cli("run", "--require-kvm", "true", status=125).stderr
    cli("stop")


@pytest.mark.parametrize("end", [Cli.kill_server, lambda cli: cli("stop")], ids=["kill", "stop"])
def test_guests_end_with_the_server_and_hibernated_ones_wake(own, end):
    sleeper = own.line("sandbox", "create", "--ttl", 3600)
    own("sandbox", "exec", sleeper, "--", "sh", "-c", "echo kept >/dev/shm/x")
    own("sandbox", "hibernate", sleeper)
    running = own.json("sandbox", "create")
    with own.spawn("sandbox", "exec", running["id"], "--", "sh", "-c", "echo; sleep 600") as waiter:
        waiter.stdout.readline()
        end(own)
        assert waiter.wait(120) == 125
    wait_for(lambda: not any(map(is_running, running["pids"])))
    assert [(box["id"], box["status"]) for box in own.json("sandbox", "ls")] == [
        (sleeper, "hibernated")
    ]
    assert own.line("sandbox", "exec", sleeper, "--", "cat", "/dev/shm/x") == "kept"
