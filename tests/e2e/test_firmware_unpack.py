"""`firmware unpack` and `firmware diff`, through the firmware-lab guest."""

import gzip
import json
import tarfile

import pytest

from tests.firmware import images
from tests.firmware.images import FILES, LINKS, NOISE

HOSTILE = "<script>\x1b[2J"


@pytest.fixture(scope="module")
def batch(blastcell, check_schema, tmp_path_factory):
    """One run on a folder of a sound image, an encrypted one and a bomb."""
    folder, out = tmp_path_factory.mktemp("images"), tmp_path_factory.mktemp("out")
    files = FILES | {f"../{HOSTILE}": b""}
    (folder / "sound.bin").write_bytes(images.trx(gzip.compress(images.tar(files, LINKS))))
    (folder / "secret.bin").write_bytes(NOISE)
    (folder / "bomb.bin").write_bytes(images.tar(FILES) + gzip.compress(bytes(3 << 20)))
    (folder / ".hidden").write_bytes(b"?")
    run = blastcell("firmware", "unpack", folder, "--max-size", 2, "--out", out, status=3)
    reports = {}
    for file in out.glob("*/report.json"):
        report = check_schema(json.loads(file.read_text()))
        reports[report["image"]["name"]] = report, file.parent
    assert reports.keys() == {"sound.bin", "secret.bin", "bomb.bin"}
    return reports | {"terminal": run.stdout}


def test_a_sound_image_gives_a_tree_findings_and_an_sbom(batch):
    report, out = batch["sound.bin"]
    assert report["status"] == "complete"
    assert [layer["format"] for layer in report["layers"]] == ["trx", "gzip", "tar"]
    assert {f["id"] for f in report["findings"]} == {"empty_password", "path_traversal"}
    with tarfile.open(out / "rootfs.tar") as archive:
        assert archive.extractfile("bin/sh").read() == FILES["bin/busybox"]
    [component] = json.loads((out / "sbom.cdx.json").read_text())["components"]
    assert component["purl"] == "pkg:generic/busybox@1.2.3"
    assert component["cpe"] == "cpe:2.3:a:busybox:busybox:1.2.3:*:*:*:*:*:*:*"
    assert report["feed"] is None and "None was checked" in batch["terminal"]


def test_hostile_names_stay_text(batch):
    page = (batch["sound.bin"][1] / "report.html").read_text()
    assert "&#60;script&#62;" in page and "<script" not in page
    assert "<script>" in batch["terminal"] and "\x1b" not in batch["terminal"]


def test_an_encrypted_image_says_so_with_a_plot(batch):
    report, out = batch["secret.bin"]
    assert report["status"] == "failed" and "looks encrypted" in report["problems"][0]
    assert len(report["problems"]) == 1  # unblob has tried too.
    assert "The lab failed" not in batch["terminal"] + (out / "report.html").read_text()
    assert "<polygon" in (out / "report.html").read_text()


def test_a_bomb_fails_with_the_cause_and_no_findings(batch):
    report, out = batch["bomb.bin"]
    assert report["problems"] == ["the image expands past the limit of 2 MiB"]
    assert (report["status"], report["findings"], report["rootfs"]) == ("failed", [], None)
    assert not (out / "rootfs.tar").exists()


def test_diff_shows_files_components_and_findings(blastcell, check_schema, tmp_path):
    newer = FILES | {
        "bin/busybox": FILES["bin/busybox"].replace(b"v1.2.3", b"v1.3.0"),
        "etc/passwd": b"root:*:0:0:root:/:/bin/sh\n",
        "etc/new": b"1",
    }
    (tmp_path / "a").write_bytes(images.tar(FILES, LINKS))
    (tmp_path / "b").write_bytes(images.tar(newer, {"bin/sh": "busybox"}))
    words = ("firmware", "diff", tmp_path / "a", tmp_path / "b", "--fail-on", "changed")
    diff = check_schema(blastcell.json(*words, status=1))["diff"]
    assert {change["name"]: change["change"] for change in diff["files"]} == {
        "/bin/busybox": "changed",
        "/etc/absolute": "removed",
        "/etc/new": "added",
        "/etc/passwd": "changed",
    }
    assert [change["text"] for change in diff["files"] if "text" in change] == [
        "@@ -1,2 +1,2 @@\n-root::0:0:root:/:/bin/sh\n+root:*:0:0:root:/:/bin/sh\n "
    ]
    assert diff["components"] == [
        {"name": "busybox", "change": "changed", "a": "1.2.3", "b": "1.3.0"}
    ]
    assert [change["change"] for change in diff["findings"]] == ["removed"]
    blastcell(
        "firmware", "diff", tmp_path / "b", tmp_path / "a", "--fail-on", "high,medium", status=1
    )


def test_an_extracted_root_is_checked_against_a_feed(blastcell, check_schema, tmp_path):
    def record(number, changed, **bounds):
        match = {"vulnerable": True, "criteria": "cpe:2.3:a:busybox:busybox:*:*:*:*:*:*:*:*"}
        nodes = [{"cpeMatch": [match | bounds]}]
        return {
            "id": f"TOY-{number}",
            "lastModified": changed,
            "configurations": [{"nodes": nodes}],
        }

    images.build(tmp_path, "rm -r root/dev; touch image")
    feed, out = tmp_path / "feed", tmp_path / "out"
    feed.mkdir()
    records = [record(n, "2030-01-01", versionEndExcluding=f"1.{n}") for n in (2, 3)]
    year = json.dumps({"vulnerabilities": [{"cve": one} for one in records]})
    (feed / "2030.json.gz").write_bytes(gzip.compress(year.encode()))
    words = ("firmware", "unpack", tmp_path / "root", "--out", out, "--fail-on", "vulnerable")
    report = check_schema(blastcell.json(*words, "--feed", feed, status=1))
    assert (report["rootfs"]["regular_files"], report["rootfs"]["symlinks"]) == (4, 2)
    assert [(v["id"], v["component"]) for v in report["vulnerabilities"]] == [("TOY-3", "busybox")]

    newer = record(2, "2031-01-01", versionEndIncluding="1.2.3")
    (feed / "0-modified.json").write_text(json.dumps(newer))
    for given in (out, report["job"]):
        again = check_schema(blastcell.json("firmware", "recheck", given, "--feed", feed))
        assert [one["id"] for one in again["vulnerabilities"]] == ["TOY-2", "TOY-3"]
        assert again["feed"] == {"updated": "2031-01-01", "records": 2}
    (feed / "other.json").write_text("[]")
    assert "other.json is not in" in blastcell(*words, "--feed", feed, status=2).stderr
    assert "needs a --feed" in blastcell(*words, status=2).stderr


def test_bad_input_is_refused_at_once(blastcell, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "image").write_bytes(b"x")
    for words, cause in [
        (["unpack", tmp_path / "empty"], "is empty"),
        (["unpack", tmp_path / "absent"], "absent"),
        (["unpack", tmp_path / "image", "--max-depth", 99], "from 1 to 32"),
        (["diff", tmp_path / "image"], "two images"),
    ]:
        assert cause in blastcell("firmware", *words, status=2).stderr
