"""`run`, `sandbox` and `snapshot`, as a user types them."""

import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time
from urllib.request import urlopen

import pytest

from tests.support import is_running, wait_for


@pytest.fixture(scope="module")
def box(blastcell):
    made = blastcell.line("sandbox", "create", "--ttl", 3600, "--meta", "suite=cli")
    yield made
    blastcell("sandbox", "rm", made, status=None)


def test_run_passes_on_streams_and_status(blastcell):
    data = os.urandom(3 << 20)
    script = "cat; echo oops >&2; exit 7"
    result = blastcell("run", "--", "sh", "-c", script, input=data, text=False, status=7)
    assert result.stdout == data
    assert result.stderr.endswith(b"oops\n")
    hardware = blastcell.client().request("GET", "/v1/platform")["hardware_isolation"]
    assert (b"TCG" in result.stderr) != hardware
    assert blastcell.json("sandbox", "ls", "--meta", "purpose=run") == []


def test_run_times_out_with_124(blastcell):
    assert "timed out" in blastcell("run", "--timeout", 0.5, "sleep", 600, status=124).stderr


def test_run_sets_the_clock(blastcell):
    assert blastcell.line("run", "--clock", "2031-04-05", "--", "date", "+%F") == "2031-04-05"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_sandbox_of_a_killed_run_goes(blastcell, how):
    with blastcell.spawn("run", "--", "sh", "-c", "echo up; sleep 600") as process:
        assert process.stdout.readline() == "up\n"
        [running] = blastcell.json("sandbox", "ls", "--meta", "purpose=run")
        process.send_signal(how)
    wait_for(lambda: not any(map(is_running, running["pids"])), 60)
    assert blastcell.json("sandbox", "ls", "--meta", "purpose=run") == []


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["frobnicate"], "not a command"),
        (["run"], "CMD is required"),
        (["run", "--template", "nope", "true"], "nope"),
        (["run", "--timeout", "-1", "true"], "--timeout"),
        (["run", "--clock", "soon", "true"], "soon"),
        (["run", "--allow", "nowhere", "true"], "nowhere"),
        (["run", "--net-profile", "missing.toml", "true"], "missing.toml"),
        (["sandbox", "create", "--meta", "bare"], "KEY=VALUE"),
        (["sandbox", "create", "--snapshot", "nope"], "nope"),
        (["sandbox", "exec", "nope", "--", "true"], "nope"),
        (["sandbox", "rm", "../jobs"], "../jobs"),
        (["sandbox", "cp", "a", "b"], "ID:/PATH"),
        (["snapshot", "import", "README.missing"], "README.missing"),
        (["snapshot", "import", "LICENSE"], "snapshot"),
        (["job", "show", "nope"], "nope"),
        (["key", "create", "two words"], "name"),
        (["serve", "--listen", "8080"], "HOST:PORT"),
    ],
)
def test_a_mistake_exits_with_2_and_is_named(blastcell, words, expected):
    result = blastcell(*words, status=2)
    assert expected in result.stderr
    assert result.stdout == ""


def test_json_holds_for_results_and_errors(blastcell, box):
    ran = blastcell.json("sandbox", "exec", box, "--", "sh", "-c", "echo hi; kill $$", status=143)
    assert (ran["stdout"], ran["ending"]) == ("hi\n", "signaled")
    assert blastcell.json("sandbox", "pause", "nope", status=2)["code"] == "not_found"


def test_exec_takes_any_words_a_user_and_variables(blastcell, box):
    script = 'printf "%s|" "$(id -un)" "$PWD" "$A" "$@"'
    options = ["--user", "user", "--cwd", "/tmp", "--env", "A=b=c"]
    words = ["sh", "-c", script, "-", "", "a b", b"\xff", "--json"]
    result = blastcell("sandbox", "exec", box, *options, "--", *words, text=False)
    assert result.stdout == b"user|/tmp|b=c||a b|\xff|--json|"
    assert "nope" in blastcell("sandbox", "exec", box, "--", "nope", status=127).stderr


def test_exec_ends_although_its_input_is_never_read(blastcell, box):
    with open("/dev/zero", "rb") as endless:
        blastcell("sandbox", "exec", box, "--", "sleep", "0.5", stdin=endless)


def test_a_paused_sandbox_is_a_lab_failure_not_a_status(blastcell, box):
    blastcell("sandbox", "pause", box)
    assert "paused" in blastcell("sandbox", "exec", box, "--", "true", status=125).stderr
    blastcell("sandbox", "resume", box)
    blastcell("sandbox", "exec", box, "--", "true")


def read_until(terminal, wanted):
    seen, deadline = b"", time.monotonic() + 120
    while wanted not in seen:
        assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], seen
        seen += os.read(terminal, 4096)
    return seen


@pytest.fixture
def terminal():
    ours, theirs = pty.openpty()
    yield ours, theirs
    os.close(ours)
    os.close(theirs)


def test_guest_output_cannot_steer_a_terminal(blastcell, box, terminal):
    blastcell("sandbox", "exec", box, "--", "printf", r"\033]0;x\007é end", stdout=terminal[1])
    shown = read_until(terminal[0], "é end".encode())
    assert b"\x1b" not in shown and b"\x07" not in shown


def test_shell_is_interactive_and_follows_the_window(blastcell, box, terminal):
    ours, theirs = terminal
    before = termios.tcgetattr(theirs)
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 31, 99, 0, 0))
    with blastcell.spawn("sandbox", "shell", box, stdin=theirs, stdout=theirs) as shell:
        read_until(ours, b"# ")
        # A terminal loses a Ctrl-C that meets a process as it exits, so this one meets a sleeper.
        resized = b"until stty size | grep -v ^31; do sleep 0.2; done"
        os.write(ours, b"stty size; %s; perl -le 'print uc q(asleep); sleep'\r" % resized)
        read_until(ours, b"31 99")
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        assert b"40 120" in read_until(ours, b"ASLEEP")
        os.write(ours, b"\x03")
        read_until(ours, b"# ")
        os.write(ours, b"echo status $?; exit 5\r")
        read_until(ours, b"status 130")
        assert shell.wait(120) == 5
    assert termios.tcgetattr(theirs) == before


def test_cp_moves_folders_and_leaves_links_behind(blastcell, box, tmp_path):
    source = tmp_path / "tree"
    (source / "empty").mkdir(parents=True)
    odd = os.fsdecode(b"-a 'b' \xff")
    (source / odd).write_bytes(b"\0\xff")
    (source / "run.sh").write_text("#!/bin/sh\nln -s /etc/passwd /tmp/tree/link\n")
    (source / "run.sh").chmod(0o755)
    blastcell("sandbox", "cp", source, f"{box}:/tmp")
    blastcell("sandbox", "exec", box, "--", "/tmp/tree/run.sh")

    back = tmp_path / "back"
    assert "link" in blastcell("sandbox", "cp", f"{box}:/tmp/tree", back).stderr
    assert {path.name for path in back.iterdir()} == {"empty", odd, "run.sh"}
    assert (back / odd).read_bytes() == b"\0\xff"
    assert not os.access(back / "run.sh", os.X_OK)
    blastcell("sandbox", "cp", f"{box}:/missing", back / odd, status=2)
    assert (back / odd).read_bytes() == b"\0\xff"


def test_forward_reaches_a_guest_port(blastcell, client, box):
    serve = "seq 200000 >/tmp/n; python3 -m http.server -d /tmp 8123 >/dev/null 2>&1 &"
    blastcell("sandbox", "exec", box, "--", "sh", "-c", serve)
    ports = f"/v1/sandboxes/{box}/ports"
    wait_for(lambda: 8123 in [entry["port"] for entry in client.request("GET", ports)])
    url = blastcell.line("sandbox", "forward", box, 8123)
    with urlopen(f"{url}/n") as reply:
        assert reply.read().split() == [b"%d" % n for n in range(1, 200001)]
    client.request("DELETE", f"{ports}/8123")
    with pytest.raises(OSError, match="refused"):
        urlopen(url)


def test_forks_and_snapshots_form_a_tree(blastcell, box):
    first, second = blastcell.line("sandbox", "fork", box, "--count", 2, "--meta", "n=1").split()
    snapshot = blastcell.line("sandbox", "snapshot", first)
    restored = blastcell.line("sandbox", "create", "--snapshot", snapshot)
    tree = [(node["id"], node["depth"]) for node in blastcell.json("sandbox", "tree")]
    start = tree.index((box, 0))
    assert set(tree[start + 1 : start + 5]) == {
        (first, 1),
        (snapshot, 2),
        (restored, 3),
        (second, 1),
    }
    assert f"\n      {restored} " in blastcell("sandbox", "tree").stdout

    listed = blastcell.json("sandbox", "ls", "--meta", "suite=cli", "--meta", "n=1")
    assert {entry["id"] for entry in listed} == {first, second}
    assert snapshot in blastcell("snapshot", "ls").stdout
    blastcell("sandbox", "rm", first, "nope", second, status=2)
    blastcell("snapshot", "rm", snapshot)
    assert blastcell.json("gc")["bytes"] >= 0
    blastcell("sandbox", "exec", restored, "--", "test", "-d", "/tmp")
    blastcell("sandbox", "rm", restored)
    assert blastcell.json("sandbox", "ls", "--meta", "n=1") == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (["sn"], ["snapshot"]),
        (["sandbox", "hib"], ["hibernate"]),
        (["sandbox", "create", "--tt"], ["--ttl"]),
        (["run", "--network", "n"], ["none"]),
        (["run", "--", "ls", "--"], []),
        (["detonate", ""], []),
    ],
)
def test_completion(empty, typed, offered):
    assert empty("complete", "--", *typed).stdout.split() == offered
