"""Templates go to a lab that has no network, an empty cache and another certificate authority."""

import pytest

from tests.support.cli import Cli
from tests.support.recipes import build


@pytest.fixture
def offline(tmp_path, only_loopback):
    cli = Cli(tmp_path / "offline", BLASTCELL_CACHE=str(tmp_path / "cache"))
    yield cli
    cli("stop")


def test_a_built_in_template_is_baked_there_and_can_be_built_on(blastcell, offline, tmp_path):
    file = tmp_path / "base.template"
    blastcell("template", "export", "base", file)
    assert offline.line("template", "import", file) == "base"
    build(offline, tmp_path, name="on-top", setup="echo made >/made")
    assert offline.line("run", "--template", "on-top", "cat", "/made") == "made"


def test_ones_own_template_runs_there_with_its_service(blastcell, offline, tmp_path):
    keys = {"env": {"A": "carried"}, "start": "sleep 9999", "ready": "pidof sleep"}
    build(blastcell, tmp_path, name="travels", setup="echo $A >/made", **keys)
    file = tmp_path / "travels.template"
    blastcell("template", "export", "travels", file)

    cut = tmp_path / "cut"
    cut.write_bytes(file.read_bytes()[:-1])
    assert "the template file is damaged" in offline("template", "import", cut, status=2).stderr
    assert "not a blastcell snapshot" in offline("snapshot", "import", file, status=2).stderr
    assert "travels" not in offline.line("template", "ls")

    assert offline.line("template", "import", file) == "travels"
    script = """cat /made; echo $A; pidof -q sleep; curl -sfo /dev/null https://a.example
        python3 -c 'import urllib.request as r; print(r.urlopen("https://b.example").status)'"""
    output = offline.line("run", "--template", "travels", "--", "sh", "-ec", script)
    assert output.split() == ["carried", "carried", "200"]


def test_an_unknown_template_leaves_no_file(blastcell, tmp_path):
    assert "no template" in blastcell("template", "export", "no", tmp_path / "f", status=2).stderr
    assert not list(tmp_path.iterdir())
