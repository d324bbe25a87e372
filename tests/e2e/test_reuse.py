"""When an earlier job answers in place of a run, and whose Ctrl-C ends it."""

import json
import shutil
import signal

import pytest

from tests.support import BUILD, wait_for
from tests.support.recipes import build
from tests.support.server import serving

RULE = """id: new-family\ntitle: New\ndescription: New.\nlevel: high\ntags: [attack.impact]
logsource: {category: file_write}
detection: {selection: {TargetFilename: /tmp/.family}, condition: selection}\n"""


@pytest.fixture(scope="module")
def lab(blastcell, copy_home):
    cli = copy_home("persona")
    yield cli
    cli("stop")


def folder_of(tmp_path, **samples):
    (folder := tmp_path / "in").mkdir()
    for name, text in samples.items():
        (folder / name).write_text(f"#!/bin/sh\n# {tmp_path}\n{text}\n")
    return folder


def batch(cli, folder, *flags, **options):
    lines = cli("--json", "detonate", folder, *flags, **options).stdout.splitlines()
    return {report["sample"]["name"]: report for report in map(json.loads, lines)}


def jobs(reports):
    return {report["job"] for report in reports.values()}


def test_a_copy_under_another_name_gets_a_run_of_its_own(lab, tmp_path):
    text = "basename $0"
    folder = folder_of(tmp_path, copy=text, kworker=text)
    first = batch(lab, folder)
    assert [report["run"]["stdout"] for report in first.values()] == ["copy\n", "kworker\n"]
    lab("stop")
    assert jobs(batch(lab, folder)) == jobs(first)
    assert not jobs(batch(lab, folder, "--timeout", 59)) & jobs(first)


def test_a_rebuilt_template_is_run_on_again(lab, tmp_path):
    folder = folder_of(tmp_path, a="cat /etc/who", b="true")
    seen = []
    for who in ("one", "two"):
        build(lab, tmp_path, name="desk", template="persona", setup=f"echo {who} >/etc/who")
        seen.append(batch(lab, folder, "--template", "desk"))
    assert [reports["a"]["run"]["stdout"] for reports in seen] == ["one\n", "two\n"]
    build(lab, tmp_path, name="unrelated", template="persona")
    assert jobs(batch(lab, folder, "--template", "desk")) == jobs(seen[1])


def test_new_rules_are_applied_to_an_old_batch(lab, tmp_path):
    shutil.copy(BUILD / "blastcell", tmp_path)
    shutil.copytree(BUILD / "libexec", tmp_path / "libexec")
    installed = type(lab)(lab.home, BLASTCELL_BIN=str(tmp_path / "blastcell"))
    folder = folder_of(tmp_path, a="touch /tmp/.family", b="true")
    assert batch(installed, folder)["a"]["verdict"] == "no_findings"
    (tmp_path / "libexec/signatures/new.yml").write_text(RULE)
    assert batch(installed, folder)["a"]["verdict"] == "malicious"
    lab("stop")


def submit(server, key, text, **members):
    upload = server.call("POST", "/v1/uploads", key=key).json["id"]
    server.call("PUT", f"/v1/uploads/{upload}/files?name=sample", text.encode(), key=key)
    request = {"kind": "detonation", "upload": upload, "options": {"name": "s.sh"}} | members
    return server.call("POST", "/v1/jobs", request, key=key).json


def test_the_server_decides_what_is_the_same_run(lab):
    with serving(lab) as server:

        def run(text, **members):
            job = submit(
                server, server.key, f"#!/bin/sh\n{text}\n", fingerprint="mail-1", **members
            )
            lab("job", "show", job["id"], "--wait")
            return job["id"]

        first = run("echo 1")
        assert run("echo 1") == first
        assert run("echo 2") != first
        assert run("echo 1", options={"name": "s.sh", "user": "root"}) != first
        cut_short = {"options": {"timeout": 1, "skip_sleeps": False}}
        assert run("sleep 600", **cut_short) != run("sleep 600", **cut_short)


def test_a_run_that_was_finished_early_is_not_reused(lab):
    text = "#!/bin/sh\necho '* * * * * true' | crontab -\nsleep 600\n"
    members = {"reuse": True, "options": {"timeout": 600, "skip_sleeps": False}}
    with serving(lab) as server:
        job = submit(server, server.key, text, **members)["id"]
        wait_for(lambda: "sleep 600" in lab.json("job", "show", job).get("progress", ""))
        assert submit(server, server.key, text, **members)["id"] == job
        lab("job", "finish", job)
        assert lab.json("job", "show", job, "--wait")["finished_early"]
        again = submit(server, server.key, text, **members)["id"]
        lab("job", "cancel", again)
        assert again != job


def test_ctrl_c_ends_a_whole_batch_but_not_what_another_waits_for(lab, tmp_path):
    lab("run", "--template", "persona", "--", "true")  # A cancelled job waits for this bake.
    cli = lab.copy_to(tmp_path / "home", BLASTCELL_JOBS="1")
    folder = folder_of(tmp_path, **{f"s{n:03}": "sleep 999" for n in range(120)})
    flags = ("--real-sleeps", "--timeout", 900)

    def unfinished():
        listed = cli.json("job", "ls", "--limit", 1000)
        return sorted(job["label"] for job in listed if job["state"] != "cancelled")

    wanted = [str(folder / "s000"), str(folder / "s119")]
    with cli.spawn("detonate", folder, *flags) as first:
        wait_for(lambda: len(unfinished()) == 120)
        with cli.spawn("detonate", *wanted, *flags) as second:
            next(line for line in second.stderr if "s119: same as job" in line)
            first.send_signal(signal.SIGINT)
            first.wait(120)
            assert unfinished() == wanted
            second.send_signal(signal.SIGINT)
            second.wait(120)
    wait_for(lambda: unfinished() == [])
    cli("stop")
