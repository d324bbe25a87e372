"""The job queue. Template builds serve as the jobs, since a file says how long they take."""

import json
import signal
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from blastcell import BadInputError, ConflictError, Job, NotFoundError, build_template

from tests.support import wait_for


@pytest.fixture
def recipe(tmp_path):
    def write(name, command, more=""):
        file = tmp_path / f"{name}.toml"
        file.write_text(f'name = "{name}"\nsetup = ["{command}"]\n{more}')
        return file

    return write


@pytest.fixture
def single(copy_home):
    """A server that runs one job at a time."""
    cli = copy_home(BLASTCELL_JOBS="1")
    yield cli
    cli("stop")


def test_a_killed_server_finishes_its_queue_in_order(single, recipe, tmp_path):
    client = single.client()
    blocker = build_template(recipe("blocker", "sleep 600"), client=client)
    (tmp_path / "files").mkdir()
    (tmp_path / "files/-odd 'name'").write_text("carried")
    plain = build_template(recipe("plain", "cat /f/*", 'copy = { files = "/f" }'), client=client)
    urgent = build_template(recipe("urgent", "true"), priority=5, client=client)
    assert plain.refresh().info["waiting"] == "all 1 job slots are in use; 1 ahead in the queue"
    assert "job slots" in single("job", "ls", "--state", "queued").stdout
    with pytest.raises(ConflictError, match="not begun"):
        plain.finish()

    single("job", "cancel", blocker.id)
    single.kill_server()
    assert [job.wait()["name"] for job in (plain, urgent)] == ["plain", "urgent"]
    assert urgent.info["finished_at"] <= plain.info["started_at"]
    assert blocker.state == "cancelled"
    assert single.line("run", "--template", "plain", "sh", "-c", "cat /f/*") == "carried"

    shown = single.json("job", "show", plain.id, "--out", tmp_path / "out")
    assert shown["report"] == json.loads((tmp_path / "out/report.json").read_text())
    plain.download(tmp_path / "again")
    assert (tmp_path / "again/report.json").read_bytes() == plain.read("report.json")
    assert [job["id"] for job in single.json("job", "ls", "--search", "URGENT")] == [urgent.id]
    with pytest.raises(BadInputError):
        plain.read("../inputs/plain.toml")
    single("job", "rm", plain.id)
    with pytest.raises(NotFoundError):
        plain.refresh()
    assert not (single.home / "jobs" / plain.id).exists()


def test_a_search_is_for_all_of_its_words(single, recipe):
    client = single.client()
    inputs = {"t.toml": recipe("searched", "sleep 600").read_bytes()}
    first, second = (
        Job.submit(
            "template", {"file": "t.toml"}, inputs, label=label, metadata=meta, client=client
        )
        for label, meta in (("red fox", {"Ticket": "SOC-7"}), ("fox, red", {}))
    )
    first.cancel()
    wait_for(lambda: first.refresh().state == "cancelled")

    def found(text):
        return [job["id"] for job in single.json("job", "ls", "--search", text)]

    assert found("red  fox") == found("template " + "fox " * 15) == [second.id, first.id]
    for text in '"red fox"', '"red fox', "fox cancelled", "ticket=soc-7":
        assert found(text) == [first.id], text
    assert found("fox hound") == []
    second.cancel()


def test_a_job_that_keeps_meeting_a_dead_server_is_set_aside(single, recipe):
    job = build_template(recipe("fatal", "sleep 600"), client=single.client())
    single("stop")  # A deliberate stop is not held against it.
    for deaths in range(3):
        assert (job.state, job.info["interruptions"]) == ("running", deaths)
        single.kill_server()
    assert "set aside" in single("job", "show", "--wait", job.id, status=3).stderr


def test_a_waiting_command_follows_a_crash_but_not_a_stop(single, recipe):
    with single.spawn("template", "build", recipe("slow", "sleep 600")) as command:
        next(line for line in command.stderr if "sleep 600" in line)
        single.kill_server()
        next(line for line in command.stderr if "starting again" in line)
        single("stop")
        assert command.wait(120) == 3
        assert "was stopped" in command.stderr.read()


def test_ctrl_c_cancels(single, recipe):
    with single.spawn("template", "build", recipe("slow", "sleep 600")) as command:
        next(line for line in command.stderr if "sleep 600" in line)
        command.send_signal(signal.SIGINT)
        assert command.wait(120) == -signal.SIGINT
    wait_for(lambda: single.json("job", "ls")[0]["state"] == "cancelled", 100)
    wait_for(lambda: single.json("sandbox", "ls") == [])


def test_a_job_that_can_never_run_is_refused_at_once(empty, tmp_path):
    client = empty.client()
    with pytest.raises(BadInputError, match="x.toml"):
        Job.submit("template", {"file": "x.toml"}, {"x.toml": b"name = ["}, client=client)
    assert Job.list(client=client) == []
    assert list((empty.home / "scratch").rglob("x.toml")) == []


@pytest.mark.parametrize("target", ["/etc/hostname", ".", "missing"])
def test_an_upload_follows_no_link_out_of_its_folder(empty, recipe, tmp_path, target):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/link").symlink_to(target)
    file = recipe("linked", "true", 'copy = { files = "/f" }')
    assert "files/link" in empty("template", "build", file, status=2).stderr
    with pytest.raises(BadInputError, match="files/link"):
        build_template(file, client=empty.client())


@pytest.mark.parametrize("limit", [{"BLASTCELL_KEEP_DAYS": "7"}, {"BLASTCELL_KEEP_MB": "3"}])
def test_retention_deletes_the_oldest_jobs_only(own, recipe, tmp_path, limit):
    (tmp_path / "large").write_bytes(bytes(1_200_000))
    file = recipe("kept", "true", 'copy = { large = "/large" }')
    ids = [own.json("template", "build", file)["job"] for _ in range(3)]
    own("stop")
    with closing(sqlite3.connect(own.home / "store.db")) as store, store:
        for job, days in zip(ids, (8, 6), strict=False):
            store.execute(
                "UPDATE records SET body = json_set(body, '$.finished_at', ?) WHERE id = ?",
                (f"{datetime.now(UTC) - timedelta(days):%FT%TZ}", job),
            )
    own("start", env=limit)
    wait_for(lambda: len(own.json("job", "ls", env=limit)) < 3)
    assert [job["id"] for job in own.json("job", "ls", env=limit)] == ids[:0:-1]
    assert sorted(folder.name for folder in (own.home / "jobs").iterdir()) == sorted(ids[1:])
