"""CAPE's routes, called as its clients call them."""

import hashlib
import io
import json
import re
import subprocess
import zipfile
import zlib

import pytest

from tests.support import ROOT, wait_for
from tests.support.server import serving

DROPPER = (ROOT / "examples/dropper.sh").read_bytes()


class Cape:
    def __init__(self, server):
        self.server = server

    def call(self, path, body=None, key=None, **headers):
        headers["Authorization"] = f"Token {key or self.server.key}"
        method = "GET" if body is None else "POST"
        return self.server.call(method, f"/apiv2/{path}", body, key=None, headers=headers)

    def data(self, path):
        reply = self.call(path)
        assert (reply.status, reply.json["error"]) == (200, False), reply.json
        return reply.json["data"]

    def submit(self, sample, name="sample", key=None, also=None, **fields):
        parts = [(f'name="{field}"', str(value).encode()) for field, value in fields.items()]
        for file, content in ({name: sample} | (also or {})).items():
            parts.append((f'name="file"; filename="{file}"', content))
        body = b"".join(
            f"--edge\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + value + b"\r\n"
            for head, value in parts
        )
        kind = {"Content-Type": "multipart/form-data; boundary=edge"}
        return self.call("tasks/create/file/", body + b"--edge--\r\n", key, **kind)

    def run(self, sample, **fields):
        [task] = self.submit(sample, **fields).json["data"]["task_ids"]
        wait_for(lambda: self.data(f"tasks/status/{task}") == "reported", 600)
        return task


@pytest.fixture(scope="module")
def cape(blastcell, copy_home):
    blastcell("run", "--template", "persona", "--", "true")
    with serving(copy_home("persona")) as server:
        yield Cape(server)


@pytest.fixture(scope="module")
def task(cape):
    fields = {"timeout": 600, "memory": False, "custom": "case 7", "tags": "x64", "unknown": 1}
    return cape.run(DROPPER, name="drop; per.sh", **fields)


def test_a_task_is_found_by_number_and_by_hash(cape, task):
    view = cape.data(f"tasks/view/{task}/")
    assert (view["target"], view["custom"], view["tags"]) == ("drop; per.sh", "case 7", ["x64"])
    assert (view["errors"], view["timeout"], view["memory"]) == ([], 600, False)
    assert view["started_on"] <= view["completed_on"]
    assert "guest" not in view
    for kind in ("md5", "sha256"):
        digest = hashlib.new(kind, DROPPER).hexdigest()
        assert cape.data(f"tasks/search/{kind}/{digest.upper()}/") == [view]
        assert cape.call(f"files/get/{kind}/{digest}").body == DROPPER
    assert cape.data(f"tasks/search/md5/{'0' * 32}/") == []
    assert view in cape.data("tasks/list/50/0/")
    sample = cape.data(f"files/view/id/{task}/")
    assert sample["sha512"] == hashlib.sha512(DROPPER).hexdigest()
    assert sample["crc32"] == f"{zlib.crc32(DROPPER):08X}"
    assert cape.data("cuckoo/status/")["tasks"]["reported"] >= 1


def test_the_report_has_what_clients_read(cape, task):
    report = cape.call(f"tasks/get/report/{task}/litereport").json
    assert (report["malscore"], report["info"]["id"]) == (10, task)
    needs = [
        ([report["info"]], "started ended duration version route category package machine"),
        ([report["info"]["machine"]], "name manager"),
        ([report["target"]["file"]], "name path size type crc32 sha1 sha256 ssdeep"),
        (report["signatures"], "name description severity data categories families references"),
        (
            report["behavior"]["processes"],
            "process_id parent_id process_name module_path first_seen environ calls",
        ),
        (report["behavior"]["processes"][0]["calls"], "api category arguments"),
        (report["network"]["dns"], "request type answers"),
        (report["network"]["http"], "host port uri method path data"),
        ([report["debug"]], "errors log"),
        ([report["CAPE"]], "payloads configs"),
    ]
    for entries, keys in needs:
        assert entries
        assert all(set(keys.split()) <= set(entry) for entry in entries), keys
    assert "curl" in [child["name"] for child in report["behavior"]["processtree"][0]["children"]]
    assert report["network"]["hosts"] == report["network"]["tcp"] == []  # All were made up.

    with zipfile.ZipFile(io.BytesIO(cape.call(f"tasks/get/report/{task}/json/zip/").body)) as whole:
        assert json.loads(whole.read("report.json")) == report
    with zipfile.ZipFile(io.BytesIO(cape.call(f"tasks/get/report/{task}/lite/zip/").body)) as lite:
        assert json.loads(lite.read("reports/lite.json")) == report
        assert lite.read("dump.pcap") == cape.call(f"tasks/get/pcap/{task}/").body
        dropped = [json.loads(line) for line in lite.read("files.json").splitlines()]
        [refresh] = [file for file in dropped if file["filepath"].endswith("/refresh")]
        assert b"c2.example" in lite.read(refresh["path"])
    assert cape.call(f"tasks/get/report/{task}/pdf/").status == 400


def test_an_inconclusive_run_does_not_read_as_clean(cape):
    fields = {
        "options": "arguments=-a b,user=root",
        "clock": "04-05-2031 06:07:08",
        "route": "drop",
    }
    task = cape.run(b'#!/bin/sh\necho "$@" $(id -u) $(date +%F); kill -SEGV $$', **fields)
    report = cape.call(f"tasks/get/report/{task}/json/").json
    assert (report["malscore"], report["malstatus"]) == (None, "Failed")
    assert [signature["name"] for signature in report["signatures"]] == ["inconclusive"]
    ours = cape.server.call("GET", f"/v1/jobs/{report['blastcell']['job']}/report").json
    assert ours["run"]["stdout"] == "-a b 0 2031-04-05\n"
    assert ours["network"]["mode"] == "none"

    assert "deleted" in cape.data(f"tasks/delete/{task}/")
    assert cape.call(f"tasks/delete/{task}/").json["failed"]
    assert cape.call(f"tasks/view/{task}/").json["error_value"] == "Task does not exist"


def test_a_report_that_is_not_ready_says_so_in_capes_words(cape):
    [task] = cape.submit(b"#!/bin/sh\nwhile :; do :; done", timeout=3000).json["data"]["task_ids"]
    early = cape.call(f"tasks/get/report/{task}/litereport/")
    assert (early.status, early.json["error_value"]) == (200, "Task is still being analyzed")
    cape.server.call("POST", f"/v1/jobs/{cape.data(f'tasks/view/{task}')['job']}/cancel")
    wait_for(lambda: cape.data(f"tasks/status/{task}/") == "failed_analysis")
    assert "cancelled" in cape.data(f"tasks/view/{task}/")["errors"][0]


def test_refusals_come_in_the_envelope(cape):
    refusals = {
        "is empty": cape.submit(b""),
        "no machine": cape.submit(DROPPER, machine="win10"),
        "whole number": cape.submit(DROPPER, timeout="soon"),
        "multipart": cape.call("tasks/create/file/", b"file=x"),
        "fake internet": cape.call("tasks/create/url/", b"url=http://a.example/"),
        "no screen": cape.call("tasks/get/screenshot/1/"),
        "does not exist": cape.call("tasks/status/x/"),
    }
    for words, reply in refusals.items():
        assert (reply.status, reply.json["error"]) == (200, True)
        assert words in reply.json["error_value"]


def test_keys_and_roles_hold(cape, task):
    reader = cape.server.cli.line("key", "create", "reader", "--role", "read")
    assert cape.call("api-token-auth/", f"username=a&password={reader}", "-").json == {
        "token": reader
    }
    assert cape.call("api-token-auth/", "username=a&password=guess", "-").status == 401
    assert cape.call("machines/list/", key="guess").status == 401
    assert cape.submit(DROPPER, key=reader).status == 403
    assert cape.call(f"tasks/delete/{task}/", key=reader).status == 403
    machines = cape.call("machines/list/", key=reader).json["data"]
    assert [cape.data(f"machines/view/{machine['name']}") for machine in machines] == machines


def test_a_task_is_shown_without_its_password(cape):
    task = cape.run(b"#!/bin/sh\ntrue", options="user=root, Password=hunter2")
    assert cape.data(f"tasks/view/{task}/")["options"] == "user=root"
    for path in ("tasks/list/", f"tasks/get/report/{task}/json/"):
        assert b"hunter2" not in cape.call(path).body


def test_assemblylines_defaults(cape, tmp_path):
    names = [machine["name"] for machine in cape.data("machines/list/")]
    assert all(any("ub" in name and bits in name for name in names) for bits in ("x64", "x86"))
    (tmp_path / "a.sh").write_text("#!/bin/sh\ncurl -s http://c2.example/ http://203.0.113.9/\n")
    subprocess.run(["7z", "a", "-psecond", "a.zip", "a.sh"], cwd=tmp_path, check=True)
    own, other = (cape.server.cli.line("key", "create", n, "--role", "submit") for n in ("al", "b"))
    options = "file=,password=first:second,enable_multi_password=true,"
    task = cape.run((tmp_path / "a.zip").read_bytes(), key=own, route="none", options=options)
    report = cape.call(f"tasks/get/report/{task}/")
    assert not re.search(rb'"198\.1[89]\.', report.body)
    requests = report.json["network"]["http"]
    assert [(one["host"], one["dst"]) for one in requests] == [
        ("c2.example", "192.0.2.1"),
        ("203.0.113.9", "203.0.113.9"),
    ]
    refused = cape.call(f"tasks/delete/{task}/", key=other)
    assert (refused.status, refused.json["error_value"]) == (200, "the task is another key's")
    assert "deleted" in cape.call(f"tasks/delete/{task}/", key=own).json["data"]


def test_each_file_of_a_form_is_a_task(cape):
    more = {"empty.sh": b"", "quiet.sh": b"#!/bin/sh\ntrue"}
    answer = cape.submit(DROPPER, name="dropper.sh", also=more).json
    loud, quiet = answer["data"]["task_ids"]
    assert [list(error) for error in answer["errors"]] == [["empty.sh"]]
    for path in "tasks/list/", "tasks/list/2/":
        assert [task["target"] for task in cape.data(path)[:2]] == ["quiet.sh", "dropper.sh"]
    for task in loud, quiet:
        wait_for(lambda task=task: cape.data(f"tasks/status/{task}") == "reported", 600)

    iocs = cape.data(f"tasks/get/iocs/{loud}/")
    assert "c2.example" in [one["domain"] for one in iocs["network"]["domains"]]
    assert "curl" in [one["name"] for one in iocs["process_tree"]["spawned_processes"]]
    dropped = zipfile.ZipFile(io.BytesIO(cape.call(f"tasks/get/dropped/{loud}/").body))
    assert set() < {one["sha256"] for one in iocs["dropped"]} <= set(dropped.namelist())
    assert "No files dropped" in cape.call(f"tasks/get/dropped/{quiet}/").json["error_value"]
