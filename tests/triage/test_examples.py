import re
import shutil

from tests.support.recipes import EXAMPLES, evidence, ranges, results, run_triage

TOY = EXAMPLES / "triage/toy"


def test_a_crash_that_comes_back(blastcell, tmp_path):
    report = run_triage(blastcell, TOY / "crash.toml", tmp_path / "out", "--attempts", 2)
    assert ranges(report) == [("1.0", "1.1"), ("2.0", "2.1")]
    crashed, clean = report["versions"][:2]
    assert [each["frames"] for each in crashed["crashes"]] == [["parse_name", "serve"]]
    assert clean["series"]["restarted"]["attempts"] == 2
    kept = [evidence(tmp_path / "out", each) for each in crashed["evidence"]]
    assert [files["core"][:4] for files in kept if "core" in files] == [b"\x7fELF"]
    assert all(b"NAME\n" in files["loopback.pcap"] for files in kept)
    assert all(b"parse_name" in files["backtrace.txt"] for files in kept)

    other = shutil.copytree(TOY, tmp_path / "other")
    (other / "crash.sh").write_text((TOY / "crash.sh").read_text() + "# From another reporter.\n")
    (other / "crash.toml").write_text(
        re.sub(r"versions = .*", 'versions = ["1.0"]', (TOY / "crash.toml").read_text())
    )
    earlier = run_triage(blastcell, other / "crash.toml", tmp_path / "again", "--attempts", 1)[
        "earlier"
    ]
    [same] = (each for each in earlier if each["job"] == report["job"])
    assert (same["same_poc"], same["same_crashes"]) == (False, [crashed["crashes"][0]["signature"]])


def test_a_race_gets_a_rate(blastcell, tmp_path):
    report = run_triage(blastcell, TOY / "race.toml", tmp_path / "out")
    assert results(report) == {"1.1": "reproduced", "2.0": "not_reproduced"}
    racy = report["versions"][0]
    low, high = racy["interval95"]
    assert 0 < low < racy["hits"] / 30 <= high


def test_a_callback_from_a_second_vm(blastcell, tmp_path):
    report = run_triage(blastcell, TOY / "callback.toml", tmp_path / "out")
    assert results(report) == {"1.1": "reproduced", "2.0": "not_reproduced"}
    assert {each["name"] for each in report["versions"][0]["network"]["dns"]} == {
        "listener.example"
    }
    assert [each["to"] for each in report["poc"]["edits"]] == ["listener.example"]
    assert "+echo NOTIFY listener.example >&3" in (tmp_path / "out/poc.diff").read_text()
