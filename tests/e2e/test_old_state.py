"""The state folder of every release (tests/fixtures) opens whole."""

import json
import subprocess
import time

import pytest

from tests.fixtures.stock import NOTE, check_records
from tests.support import ROOT
from tests.support.store import change_a_byte, manifest, sql


@pytest.fixture(params=sorted((ROOT / "tests/fixtures").glob("*.tar.xz")), ids=lambda f: f.name)
def ids(request, empty):
    empty.home.mkdir(mode=0o700)
    subprocess.run(["tar", "-xf", request.param, "--no-same-owner", "-C", empty.home], check=True)
    # No TTL is longer than 30 days.
    change = "json_set(body, '$.expires_at', ?)"
    sql(
        empty,
        f"UPDATE records SET body = {change} WHERE kind = 'sandbox'",
        time.time_ns() // 10**6 + 10**7,
    )
    return json.loads((empty.home / "ids.json").read_text())


def test_it_opens(empty, ids, tmp_path):
    check_records(empty, ids, tmp_path)
    assert empty.json("snapshot", "import", empty.home / "exported.snapshot")["template"] == "mine"
    empty("snapshot", "export", ids["snapshot"], tmp_path / "exported")
    assert empty.json("snapshot", "import", tmp_path / "exported")["template"] == "mine"


def test_its_layers_get_checksums_and_can_be_freed(empty, ids):
    empty("snapshot", "export", ids["snapshot"], "/dev/null")
    empty("stop")
    layer = empty.home / "layers" / manifest(empty, ids["snapshot"])["disk"]["layers"][-1]
    change_a_byte(layer, NOTE.encode())
    [damage] = empty.json("check", status=3)["damage"]
    assert damage["affects"] == [
        f"hibernated sandbox {ids['sandbox']}",
        f"snapshot {ids['snapshot']}",
    ]
    empty("snapshot", "rm", ids["snapshot"])
    empty("sandbox", "rm", ids["sandbox"])
    empty("gc")
    assert not layer.exists() and empty.json("check")["ok"]
