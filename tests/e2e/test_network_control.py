"""Modes, profiles, callbacks, links, caps and failures."""

import os
import signal
from pathlib import Path

import pytest
from blastcell import Sandbox
from blastcell.errors import NotFoundError

from tests.support import is_running, wait_for
from tests.support.network import create, evidence, having, only, run, traffic

# Bash alone, which an emulated guest starts far sooner than curl.
GET = r"""get() {
  exec 3<>"/dev/tcp/$1/${2:-80}" && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && cat <&3
}
"""

PROFILE = """
[[dns]]
name = "*.dead.example"
nxdomain = true

[[dns]]
name = "fixed.example"
address = "192.0.2.44"
txt = 'run "this"; now'

[[http]]
url = "fixed.example/stage*"
file = "stage.txt"
headers = ["X-Key: 7"]

[[http]]
url = "/gone"
status = 404

[[port]]
host = "*.shut.example"
refuse = true

[[port]]
port = 4444
body = "id\\n"

[[port]]
port = 2222
service = "smtp"
"""


def helper_of(box):
    names = {Path(f"/proc/{pid}/cmdline").read_text(): pid for pid in box.refresh().info["pids"]}
    [pid] = [pid for name, pid in names.items() if "blastcell-internet" in name]
    return pid


def test_a_profile_scripts_the_answers(blastcell, client, tmp_path):
    (tmp_path / "profile.toml").write_text(PROFILE)
    (tmp_path / "stage.txt").write_text("second stage\n")
    made = blastcell.line("sandbox", "create", "--net-profile", tmp_path / "profile.toml")
    with Sandbox.get(made, client=client) as box:
        out = run(
            box,
            """dig +short fixed.example A fixed.example TXT
            getent hosts a.dead.example || echo no such name
            curl -sS -w '%header{x-key}\n' http://fixed.example/stage2?a=b \
              --next -o /dev/null -w '%{http_code}\n' http://any.example/gone
            { echo >/dev/tcp/a.shut.example/80; } 2>&1 | grep -om1 refused || true
            head -1 </dev/tcp/2001:db8::1/4444
            exec 3<>/dev/udp/192.0.2.1/4444; echo >&3; head -1 <&3
            head -c3 </dev/tcp/192.0.2.1/2222""",
        )
        assert out.splitlines() == [
            "192.0.2.44",
            r'"run \"this\"; now"',
            "no such name",
            "second stage",
            "7",
            "404",
            "refused",
            "id",
            "id",
            "220",
        ]
        report = traffic(box)
    assert len(report["profile_sha256"]) == 64
    assert having(report["dns"], name="a.dead.example", result="nxdomain", scripted=True)
    only(report["http"], path="/stage2?a=b", scripted=True, response_preview="second stage\n")
    only(report["connections"], address="192.0.2.44", name="fixed.example")
    assert having(report["connections"], name="a.shut.example", reason="the profile refuses it")


def test_mode_none_refuses_at_once_but_a_callback_answers(client):
    with create(client, network="none") as box:
        callbacks = f"/v1/sandboxes/{box.id}/callbacks"
        assert not client.request("POST", callbacks, {"host": "*.hook.example"})["reached"]
        client.request("POST", callbacks, {"port": 9})
        out = run(
            box,
            GET
            + """for host in 192.0.2.1 2001:db8::1; do
              get $host 2>&1 | grep -om1 refused || true
              (exec 3<>/dev/udp/$host/7; echo >&3; cat <&3) 2>&1 | grep -om1 refused || true
            done
            get a.hook.example | grep -o '200 OK'""",
        )
        assert out.splitlines() == ["refused"] * 4 + ["200 OK"]
        report = traffic(box)
    assert len(having(report["connections"], outcome="denied")) == 4
    reached, silent = report["callbacks"]
    assert reached["connections"] == [only(report["connections"], outcome="faked")["id"]]
    assert (reached["reached"], bool(reached["lookups"]), silent["reached"]) == (True, True, False)


def test_a_link_is_private_and_one_way(client):
    with create(client) as source, create(client, network="none") as target:
        run(target, "mkdir /www; echo real >/www/index.html; busybox httpd -p 8080 -h /www")
        links = f"/v1/sandboxes/{source.id}/links"
        client.request("POST", links, {"name": "target", "sandbox_id": target.id})
        assert run(source, GET + "get target 8080").endswith("real\n")
        report = traffic(source)
        only(report["connections"], name="target", outcome="allowed", reason="a private link")
        only(report["http"], response_preview="real\n", response_made_up=False)
        assert (report["links"], report["second_stages"]) == (["target"], [])
        assert target.exec(["bash", "-c", GET + "get target 8080"]).exit_code != 0
        assert having(traffic(target)["dns"], name="target", result="refused")
        with source.fork() as other:
            assert "Welcome" in run(other, GET + "get target 8080")
        client.request("DELETE", f"{links}/target")
        assert "Welcome" in run(source, GET + "get target 8080")
        with pytest.raises(NotFoundError):
            client.request("DELETE", f"{links}/target")


def test_connections_work_after_a_fork_and_a_wake(client):
    with create(client) as parent:
        run(parent, GET + "get before.example; get 2001:db8::1")
        with parent.fork() as child:
            assert run(child, GET + "get child.example; get 2001:db8::1").count("200 OK") == 2
            assert [entry["host"] for entry in traffic(child)["http"]] == [
                "child.example",
                "2001:db8::1",
            ]
        parent.hibernate()
        assert "200 OK" in run(parent, GET + "get woken.example")
        assert len(traffic(parent)["earlier"]) == 1 and traffic(parent)["cut"] == []


def test_too_many_connections_are_cut_and_said_so(client):
    with create(client) as box:
        run(
            box,
            """for port in $(seq 1001 1300); do exec {fd}<>/dev/tcp/192.0.2.1/$port || true; done
            read -u $fd || true""",
        )
        report = traffic(box)
        assert len(report["connections"]) == 300
        assert len(having(report["connections"], outcome="faked")) == 256
        assert "connections were reset because 256 were open at once" in report["cut"]
        assert "200 OK" in run(box, GET + "get after.example")


def test_the_helper_is_jailed_and_its_death_is_a_problem(client):
    with create(client) as box:
        run(box, GET + "get before.example")
        helper = helper_of(box)
        status = Path(f"/proc/{helper}/status").read_text()
        assert "CapEff:\t0000000000000000" in status
        assert "Seccomp:\t2" in status
        held = [os.readlink(fd) for fd in Path(f"/proc/{helper}/fd").iterdir()]
        assert all(name.startswith(("socket:", "anon_inode:", "/dev/null")) for name in held)

        os.kill(helper, signal.SIGKILL)
        wait_for(lambda: not is_running(helper))
        assert box.exec(["bash", "-c", GET + "get 192.0.2.77"]).exit_code != 0
        report = traffic(box)
        assert report["cut"] == ["the network helper died, so the guest lost its network"]
        only(report["http"], host="before.example")
        assert bytes([192, 0, 2, 77]) in evidence(box, "capture.pcap")
