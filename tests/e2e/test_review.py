"""An analyst's verdict, tags and notes, and similar samples."""

import csv
import io
import json

import pytest
from blastcell import Job

from tests.support import ROOT
from tests.support.server import serving

DROPPER = ROOT / "examples/dropper.sh"


@pytest.fixture(scope="module")
def lab(copy_home):
    with serving(copy_home("persona")) as server:
        yield server


def run(lab, sample, text=None):
    if text is not None:
        sample.write_text(text)
    return Job.get(lab.cli.json("detonate", sample)["job"], client=lab.cli.client())


def exports(job):
    rows = list(csv.DictReader(io.StringIO(job.read("iocs.csv").decode())))
    objects = json.loads(job.read("stix.json"))["objects"]
    event = json.loads(job.read("misp.json"))["Event"]
    return rows, {one["type"]: one for one in objects}, event


def found(lab, *flags):
    return [job["id"] for job in lab.cli.json("job", "ls", *flags)]


def test_a_false_alarm_is_cleared_and_the_labs_verdict_stays(lab, tmp_path):
    job = run(lab, DROPPER)
    before = exports(job)
    words = ("--verdict", "benign", "--tag", "tlp:amber", "--note", "Our own red team.")
    review = lab.cli.json("job", "review", job.id, *words, env=lab.remote)
    assert review["verdict"]["by"] == review["tags"][0]["by"] == review["notes"][0]["by"] == "tests"

    rows, stix, misp = exports(job)
    assert {(row["verdict"], row["detect"]) for row in rows} == {("benign", "false")}
    assert "indicator" in before[1] and "indicator" not in stix
    analysis = stix["malware-analysis"]
    assert (analysis["result"], analysis["labels"]) == ("benign", ["tlp:amber"])
    assert "blastcell's own is malicious" in stix["note"]["content"]
    assert not any(attribute["to_ids"] for attribute in misp["Attribute"])
    # It is a later version of the same thing, and notes stay in the lab.
    assert (analysis["id"], misp["uuid"]) == (
        before[1]["malware-analysis"]["id"],
        before[2]["uuid"],
    )
    assert analysis["modified"] > analysis["created"]
    assert "red team" not in json.dumps([stix, misp])

    lab.cli("job", "show", job.id, "--out", tmp_path)
    assert json.loads((tmp_path / "report.json").read_text())["verdict"] == "malicious"
    assert json.loads((tmp_path / "misp.json").read_text())["Event"] == misp
    assert job.id not in found(lab, "--verdict", "malicious")
    for flags in ("--verdict", "benign"), ("--search", "tag:TLP:amber"), ("--search", "red team"):
        assert found(lab, *flags) == [job.id]
    assert found(lab, "--search", "tag:tlp") == []

    lab.cli("job", "review", job.id, "--verdict", "none", "--untag", "TLP:AMBER")
    assert exports(job)[0] == before[0]
    assert job.id in found(lab, "--verdict", "malicious")


def test_a_miss_gets_its_indicators_but_not_everybodys_hosts(lab, tmp_path):
    job = run(lab, tmp_path / "quiet.sh", "#!/bin/sh\ngetent hosts c2.example github.com\n")
    assert {row["detect"] for row in exports(job)[0]} == {"false"}
    job.review({"verdict": "malicious"})
    rows, stix, misp = exports(job)
    alerts = {row["value"] for row in rows if row["detect"] == "true"}
    assert "c2.example" in alerts and "github.com" in {row["value"] for row in rows} - alerts
    assert {one["value"] for one in misp["Attribute"] if one["to_ids"]} == alerts
    assert stix["indicator"]["indicator_types"] == ["malicious-activity"]


def test_who_may_change_what_and_that_a_refusal_changes_nothing(lab, tmp_path):
    job = run(lab, tmp_path / "true.sh", "#!/bin/sh\ntrue\n")
    roles = {"one": "submit", "two": "submit", "reader": "read"}
    keys = {name: lab.cli.line("key", "create", name, "--role", roles[name]) for name in roles}

    def change(name, **body):
        return lab.call("POST", f"/v1/jobs/{job.id}/review", body, keys[name])

    review = change("one", note="mine", tags=[" a ", "A"]).json
    assert [tag["name"] for tag in review["tags"]] == ["a"]
    note = review["notes"][0]["id"]
    assert change("reader", note="x").status == change("two", remove_note=note).status == 403
    assert change("one", remove_note="note_none").status == 404
    for bad in {"note": " "}, {"note": "x" * 65536}, {"tags": ["a\nb"]}, {"tags": ["b", ""]}:
        assert change("one", verdict="benign", **bad).status == 400
    assert lab.call("GET", f"/v1/jobs/{job.id}", key=keys["reader"]).json["review"] == review
    assert change("one", remove_note=note).json["notes"] == []


def test_a_variant_is_similar_and_another_script_is_not(lab, tmp_path):
    first = run(lab, DROPPER)
    variant = run(lab, tmp_path / "b.sh", DROPPER.read_text().replace("c2.example", "c3.example"))
    lines = "".join(f"X{n}={n**7:X}\n" for n in range(200))
    other = run(lab, tmp_path / "c.sh", f"#!/bin/sh\n{lines}")
    distances = {job["id"]: job["distance"] for job in variant.similar()}
    assert 0 < distances[first.id] < 50
    assert not {variant.id, other.id} & distances.keys()
    assert first.id in lab.cli.line("job", "similar", variant.id)
    first.delete()
    assert first.id not in [job["id"] for job in variant.similar()]


def test_a_part_of_a_file(lab, tmp_path):
    job = run(lab, tmp_path / "part.sh", "#!/bin/sh\ntrue\n")
    whole, path = job.read("report.json"), f"/v1/jobs/{job.id}/file?name=report.json"
    assert lab.call("GET", f"{path}&offset=7&length=20").body == whole[7:27]
    assert lab.call("GET", f"{path}&offset={len(whole) - 3}&length=20").body == whole[-3:]
    assert lab.call("GET", f"{path}&offset=-1").status == 400
