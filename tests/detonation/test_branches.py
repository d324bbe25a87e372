"""Runs that fork, and work that is handed to the system."""

import json

import pytest
from blastcell import BadInputError, ConflictError, Job

from tests.support import wait_for
from tests.support.detonation import commands, files, signatures


def hosts(report):
    return [request["host"] for request in report["network"]["http"]]


def by_name(report):
    return {branch["branch"]["name"]: branch for branch in report["branches"]}


def test_branches_at_the_first_lookup_get_their_own_answers(detonate, tmp_path):
    (profile := tmp_path / "orders.toml").write_text(
        '[[http]]\nurl = "c2.example"\nbody = "stay"\n'
    )
    script = """echo $RANDOM$RANDOM; echo early >/tmp/early
        order=$(curl -sf -m 20 http://c2.example/) || { echo offline >/tmp/offline; exit; }
        [ "$order" != stay ] || echo 'uname' >>~/.bashrc"""
    flags = ("--branch", "Offline:network=none", "--branch", f"c2:net-profile={profile}")
    report = detonate(script, "--fork-at", "dns", *flags)
    offline, c2 = by_name(report)["offline"], by_name(report)["c2"]

    # All three are one run up to the fork.
    assert report["run"]["stdout"] == offline["run"]["stdout"] == c2["run"]["stdout"] != ""
    assert set(files(report)) == {"/tmp/early"}
    assert set(files(offline)) == {"/tmp/early", "/tmp/offline"}
    assert set(files(c2)) == {"/tmp/early", "/home/user/.bashrc"}
    assert (hosts(report), hosts(offline), hosts(c2)) == (["c2.example"], [], ["c2.example"])
    assert {run["status"] for run in (report, offline, c2)} == {"complete"}

    assert any("/tmp/offline" in fact for fact in offline["differences"]["only_here"])
    assert any("c2.example" in fact for fact in offline["differences"]["only_in_main"])
    assert (offline["verdict"], c2["verdict"]) == ("no_findings", "suspicious")
    assert (report["verdict"], signatures(report)) == ("suspicious", {"persistence-login"})
    assert json.loads((detonate.out / "branches/c2/report.json").read_text()) == c2
    assert "In the branch offline" in (detonate.out / "report.html").read_text()


def test_a_branch_changes_the_guest_before_the_first_vm_check(detonate):
    script = """echo before
        read -r name </sys/class/dmi/id/product_name && echo "$name" >/tmp/payload"""
    setup = """mount -t tmpfs none /sys/class; mkdir -p /sys/class/dmi/id
        echo ThinkPad >/sys/class/dmi/id/product_name; echo ours >/etc/ours; rm /etc/issue"""
    report = detonate(script, "--fork-at", "vm-check", "--branch", f"real:setup={setup}")
    [branch] = report["branches"]
    assert report["files"] == []
    assert list(files(branch)) == ["/tmp/payload"]
    assert (
        detonate.out / branch["folder"] / branch["files"][0]["stored"]
    ).read_text() == "ThinkPad\n"
    assert (branch["status"], branch["run"]["stdout"]) == ("complete", "before\n")
    assert commands(branch) == commands(report)


def test_a_fork_at_a_time_counts_skipped_sleeps(detonate):
    script = """a=$(date +%s); curl -s http://early.example/ >/dev/null; sleep 600
        cat /tmp/key; b=$(date +%s); echo $((b - a)) >&2"""
    report = detonate(script, "--fork-at", 300, "--branch", "key:setup=echo found >/tmp/key")
    [branch] = report["branches"]
    assert 290_000 < report["forked_at_ms"] < 330_000
    assert (report["run"]["stdout"], branch["run"]["stdout"]) == ("", "found\n")
    assert all(int(run["run"]["stderr"].split()[-1]) >= 590 for run in (report, branch))
    assert [request["before_fork"] for request in branch["network"]["http"]] == [True]


def test_a_fork_at_the_start_and_a_setup_that_fails(detonate):
    flags = ("--branch", "same:network=fake", "--branch", "broken:setup=echo oops >&2; false")
    report = detonate("echo once", *flags)
    same, broken = report["branches"]
    assert same["differences"] == {"only_here": [], "only_in_main": []}
    assert same["run"]["stdout"] == "once\n"
    assert broken["problems"] == ["its setup ended with status 1: oops"]
    assert (report["verdict"], report["status"]) == ("inconclusive", "incomplete")


def test_scheduled_work_can_be_forked(detonate):
    script = "echo 'curl -s http://late.example/ || touch /tmp/offline' | at now + 30 minutes"
    report = detonate(script, "--fork-at", "dns", "--branch", "offline:network=none")
    assert hosts(report) == ["late.example"]
    assert "touch /tmp/offline" in commands(report["branches"][0])


def test_a_point_that_never_comes_is_noted(detonate):
    report = detonate("true", "--fork-at", "dns", "--branch", "offline:network=none")
    assert (report["branches"], report["verdict"]) == ([], "no_findings")
    assert "no branch ran" in report["notes"][0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--fork-at", "dns"], "needs 1 to 8 branches"),
        (["--fork-at", "soon", "--branch", "a:network=none"], "forks at start, dns"),
        (["--fork-at", "0", "--branch", "a:network=none"], "positive number"),
        (["--branch", "offline"], "--branch takes"),
        (["--branch", "../a:network=none"], "a branch's name"),
        (["--branch", "a:network=real"], "the branch a"),
        (["--branch", "a:net-profile=missing.toml"], "missing.toml"),
        (["--branch", "a:setup=x", "--branch", "A:setup=y"], "twice"),
        ([f"--branch=b{n}:network=none" for n in range(9)], "1 to 8"),
    ],
)
def test_faulty_branches_are_refused(blastcell, flags, message):
    assert message in blastcell("detonate", "examples/dropper.sh", *flags, status=2).stderr


def test_a_live_run_is_branched_on_request(blastcell, client, tmp_path, check_schema):
    (sample := tmp_path / "wait.sh").write_text(
        """#!/bin/sh
        curl -s http://ready.example/ >/dev/null
        until [ -e /tmp/order ]; do sleep 0.2; done
        cat /tmp/order /tmp/by-hand"""
    )
    words = ("--detach", "--real-sleeps", "--timeout", 600)
    job = Job.get(blastcell.line("detonate", sample, *words), client=client)

    def guests():
        return client.request("GET", "/v1/sandboxes", query={"meta": f"job={job.id}"})

    def shell(script):
        return blastcell.line("sandbox", "exec", guests()[0]["id"], "--", "sh", "-c", script)

    def progress():
        return client.request("GET", f"/v1/jobs/{job.id}").get("progress") or ""

    wait_for(lambda: "sleep" in progress() or "ready" in progress(), 600)
    shell("echo analyst >/tmp/by-hand")
    for name in "first", "second":
        job.branch({"name": name, "setup": f"echo {name} >/tmp/order"})
    for refused, why in ({"name": "First"}, "two branches"), ({"name": "a/b"}, "letters"):
        with pytest.raises(BadInputError, match=why):
            job.branch(refused)
    wait_for(lambda: "branch second" in progress() or "cat" in progress())
    wait_for(lambda: len(guests()) == 1)
    shell("echo main >/tmp/order")
    report = check_schema(job.wait())

    runs = by_name(report) | {"main": report}
    assert {name: run["run"]["stdout"] for name, run in runs.items()} == {
        name: f"{name}\nanalyst\n" for name in ("first", "second", "main")
    }
    assert runs["first"]["branch"]["requested_by"] == "(local)"
    assert any("(local) asked for the branch first" in note for note in report["notes"])
    assert report["verdict"] == "inconclusive"
    with pytest.raises(ConflictError, match="not running"):
        job.branch({"name": "late"})
