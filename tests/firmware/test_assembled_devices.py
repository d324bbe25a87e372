"""The small router on the architectures that the default tests leave out, and on its bad days."""

import pytest

from tests.firmware import router

TRIPLES = ["mipsel-linux-gnu"]
ARM = "arm-linux-gnueabihf"


@pytest.mark.parametrize("triple", TRIPLES)
def test_boots_and_forks(triple, blastcell, tmp_path):
    (tmp_path / "cases").write_text('{"http": "/", "port": 8080}\n{"http": "/cgi", "port": 8080}')
    image = router.build(tmp_path, triple)
    report = blastcell.json("firmware", "test", image, "--cases", tmp_path / "cases")
    assert report["boot"]["reached"] == "service", report["boot"]
    assert [case["result"] for case in report["cases"]] == ["passed", "crashed"]


def test_a_boot_that_stops_says_what_to_try_and_shims_cure_it(blastcell, tmp_path):
    image = router.build(tmp_path, ARM, nvram=b"")
    report = blastcell.json("firmware", "run", image, "--fail-on", "no_service", status=1)
    assert (report["status"], report["snapshot"]) == ("incomplete", None)
    assert "lan_ipaddr" in report["boot"]["advice"][-1]

    (tmp_path / "shims").write_text('nvram = { lan_ipaddr = "192.168.9.1" }')
    (tmp_path / "cases").write_text('{"http": "/panic", "port": 8080}\n{"http": "/", "port": 8080}')
    words = ("--shims", tmp_path / "shims", "--cases", tmp_path / "cases")
    report = blastcell.json("firmware", "test", image, *words)
    assert report["boot"]["lan"] == "192.168.9.1"
    assert [case["result"] for case in report["cases"]] == ["panicked", "passed"]
