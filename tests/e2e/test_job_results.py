"""What holds for the options and the results of every kind of job."""

import gzip
import io
import zipfile

import pytest
from blastcell import BadInputError, Job, detonate, firmware, triage

from tests.firmware import images, router
from tests.support import wait_for
from tests.support.recipes import write_triage

IMAGE = images.trx(gzip.compress(images.tar(images.FILES, images.LINKS)))


def zipped(members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, text in members.items():
            writer.writestr(name, "#!/bin/sh\n" + text)
    return archive.getvalue()


def await_progress(job, text):
    wait_for(lambda: text in job.refresh().info.get("progress", ""), 600)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("triage", {"attemps": 500}, "options.attemps is unknown"),
        ("triage", {"bisect": "yes"}, "options.bisect must be true or false"),
        ("firmware", {"timout": 5}, "options.timout is unknown"),
        ("firmware", {"names": {"imgae": "a"}}, "options.names.imgae is unknown"),
        ("firmware", {"action": 1}, "options.action must be a text"),
        ("detonation", {"net_profile": {}}, "options.net_profile must be a text"),
        ("detonation", {"seed": 1.5}, "options.seed must be a whole number"),
        ("detonation", {"branches": [{"name": "a", "netwrok": "none"}]}, "netwrok is unknown"),
        ("replay", {"kind": "triage", "fatcs": []}, "options.fatcs is unknown"),
        ("replay", {"kind": "triage", "options": {"attemps": 1}}, "options.attemps is unknown"),
    ],
)
def test_a_wrong_option_is_refused_by_name(client, kind, options, message):
    with pytest.raises(BadInputError, match=message):
        Job.submit(kind, options, client=client)


def test_progress_has_its_kind_and_data_during_a_job_and_after_it(client):
    job = detonate(b"#!/bin/sh\ncurl -s http://typed.example/\n", timeout=600, client=client)
    for _ in ("live", "stored"):
        stream = client.events("GET", f"/v1/jobs/{job.id}/events")
        events = [data for name, data in stream if name == "progress"]
        for event in events:
            prefix = "" if event["kind"] == "step" else event["kind"] + ": "
            assert event["line"] == prefix + event["text"]
        assert any(e["kind"] == "process" and "curl" in e["text"] and e["pid"] > 1 for e in events)
        assert any(e["kind"] == "network" and e.get("host") == "typed.example" for e in events)


def test_every_indicator_is_kept(client):
    sample = b"""#!/usr/bin/python3
import os, socket
resolver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
resolver.connect(("10.0.2.1", 53))
for n in range(2100):
    resolver.send(b"\\0\\1\\1\\0\\0\\1" + bytes(6) + b"\\5d%04d\\7example\\0\\0\\1\\0\\1" % n)
    resolver.recv(512)
os.system("curl -s http://last.example/" + "a" * 3000)
"""
    job = detonate(sample, timeout=600, client=client)
    values = [ioc["value"] for ioc in job.wait()["iocs"]]
    assert len(values) == 1 + 2100 + 2
    for export in ("iocs.csv", "stix.json", "misp.json"):
        assert b"http://last.example/" + b"a" * 3000 in job.read(export)


def test_yara_rules_cannot_lose_what_they_include(blastcell, tmp_path):
    (tmp_path / "a.sh").write_text("#!/bin/sh\necho marker\n")
    (rules := tmp_path / "rules").mkdir()
    (rules / "index.yar").write_text('include "./more.yar"\n')
    (rules / "more.yar").write_text('rule more { strings: $a = "echo marker" condition: $a }\n')
    words = ("detonate", tmp_path / "a.sh", "--timeout", 600, "--yara")
    assert "include ./more.yar" in blastcell(*words, rules / "index.yar", status=2).stderr
    assert [each["id"] for each in blastcell.json(*words, rules)["signatures"]] == ["yara:more"]


def test_a_replay_of_an_archive_names_the_member_that_differs(blastcell, client):
    archive = zipped({"same.sh": "hostname", "other.sh": "cat /proc/sys/kernel/random/uuid"})
    first = detonate(archive, timeout=600, client=client).wait()
    replay = blastcell.json("replay", first["job"], "--fail-on", "differs", status=1)["replay"]
    output = first["members"][1]["run"]["stdout"]
    assert replay["only_before"] == ["member other.sh: run: stdout=" + output]


def test_no_result_holds_an_archives_password(blastcell, client):
    script = "echo echo opened >s; 7z a -t7z -mhe=on -phunter2 a.bin s >/dev/null; cat a.bin"
    archive = blastcell("run", "--template", "unpack", "--", "sh", "-c", script, text=False).stdout
    lines = []
    job = detonate(archive, passwords=["hunter1", "hunter2"], timeout=600, client=client)
    assert job.wait(lines.append)["run"]["stdout"] == "opened\n"
    locked = detonate(archive, passwords=["hunter1"], client=client)
    assert "needs another password" in locked.wait(lines.append)["problems"][0]
    texts = [each.read(name) for each in (job, locked) for name in each.files()]
    texts.append(repr(lines).encode())
    assert not [text for text in texts if b"hunter" in text]


@pytest.mark.parametrize(
    ("submit", "phase"),
    [
        (lambda _, **more: detonate(zipped({"a": "sleep 1", "b": "id"}), **more), "unpacking"),
        (lambda _, **more: firmware("run", IMAGE, **more), "unpacking"),
        (lambda _, **more: firmware("diff", IMAGE, IMAGE, **more), "unpacking"),
        (
            lambda folder, **more: firmware(
                "test",
                router.build(folder, "arm"),
                cases=b'[[setup]]\nhttp = "/"\nport = 1\n[[case]]\nname = "a"\nhttp = "/"\n',
                **more,
            ),
            "booting",
        ),
    ],
    ids=["archive", "image", "diff", "boot"],
)
def test_finishing_early_is_no_failure(client, check_schema, tmp_path, submit, phase):
    job = submit(tmp_path, client=client)
    await_progress(job, phase)
    job.finish()
    assert check_schema(job.wait())["status"] == "incomplete"


def test_a_triage_that_is_finished_at_once_is_incomplete(client, check_schema, tmp_path):
    job = triage(write_triage(tmp_path, "sleep 5", versions=["1", "2"]), client=client)
    wait_for(lambda: job.state == "running")
    job.finish()
    report = check_schema(job.wait())
    assert report["status"] == "incomplete"
    assert report["versions"][1]["cause"] == "the job was ended on request"


def test_a_device_that_is_deleted_fails_only_its_job(blastcell, client, tmp_path):
    server = blastcell.json("start")["pid"]
    job = firmware("run", router.build(tmp_path, "arm"), client=client)
    await_progress(job, "reached service")
    [box] = blastcell.json("sandbox", "ls", "--meta", f"job={job.id}")
    blastcell("sandbox", "rm", box["id"])
    assert job.wait()["status"] == "failed"
    assert blastcell.json("start")["pid"] == server
