"""The state folder of every release (tests/fixtures) opens whole."""

import json
import tarfile

import pytest

from tests.support import ROOT
from tests.support.server import serving


@pytest.mark.parametrize(
    "fixture", sorted((ROOT / "tests/fixtures").glob("*.tar.xz")), ids=lambda file: file.name
)
def test_it_opens(empty, fixture, tmp_path, check_schema):
    empty.home.mkdir(mode=0o700)
    with tarfile.open(fixture) as archive:
        archive.extractall(empty.home)
    ids = json.loads((empty.home / "ids.json").read_text())

    shown = empty.json("job", "show", ids["job"], "--out", tmp_path / "out")
    assert check_schema(shown["report"])["verdict"] == "malicious"
    assert (tmp_path / "out/capture.pcap").stat().st_size > 0
    assert [job["id"] for job in empty.json("job", "ls", "--search", "c2.example")] == [ids["job"]]
    baked = {each["name"] for each in empty.json("template", "ls") if each["memory_mb"] == 512}
    assert baked >= {"base", "mine", "persona"}

    empty("gc")
    assert [each["id"] for each in empty.json("snapshot", "ls")] == [ids["snapshot"]]
    empty("snapshot", "export", ids["snapshot"], tmp_path / "exported")
    assert empty.json("snapshot", "import", tmp_path / "exported")["template"] == "base"
    with serving(empty) as server:
        assert server.call("GET", "/v1/jobs", key=ids["key"]).status == 200
        assert server.call("POST", "/v1/gc", key=ids["key"]).status == 403
