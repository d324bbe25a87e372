"""`firmware fuzz` on a toy whose fault lies behind nested comparisons."""

import json

import pytest

from tests.firmware import router
from tests.firmware.test_assembled_devices import MIPS, PROCESSORS

PAGE = b'<form action="apply.cgi"><select name="tool"><option value="trace"></select></form>'
NESTED = """
[[setup]]
http = "/login"
keep = { id = 'id=(\\w+)' }

[[case]]
name = "apply"
http = "POST /apply.cgi"
headers = { Cookie = "id={id}" }
body = "page=home&mode=plain&tool=ping&host=a.example"
"""
RAW = '{"tcp": 7000, "send": "say=hello"}'
SECONDS = 20


def boot(cli, folder, processor):
    image = router.build(folder, processor, source=router.NESTED, more_files={"www/a.html": PAGE})
    return cli.json("firmware", "run", image)["snapshot"]


@pytest.fixture(scope="module")
def toy(blastcell, tmp_path_factory):
    return boot(blastcell, tmp_path_factory.mktemp("toy"), MIPS)


def fuzz_words(snapshot, folder, cases, seconds):
    (folder / "cases").write_text(cases)
    words = ("--snapshot", snapshot, "--cases", folder / "cases", "--out", folder / "out")
    return ("firmware", "fuzz", *words, "--seconds", seconds, "--jobs", 1)


def fuzz_until_a_fault(cli, snapshot, folder, cases, seconds):
    """Each run goes on from the corpus of the one before. Returns all their reports."""
    reports = []
    while len(reports) < 30 and not (reports and reports[-1]["cases"]):
        reports.append(cli.json(*fuzz_words(snapshot, folder, cases, seconds)))
    return reports


@pytest.fixture(scope="module")
def found(blastcell, toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("found")
    return folder, fuzz_until_a_fault(blastcell, toy, folder, NESTED, SECONDS)


@pytest.mark.timeout(1500)
def test_coverage_leads_to_the_nested_fault(found, check_schema):
    report = check_schema(found[1][-1])
    [fault], [case] = report["fuzzing"]["faults"], report["cases"]
    assert fault["name"].startswith("init died of signal 11 at /sbin/init+0x")
    assert (fault["reproduced"], case["name"]) == (True, fault["name"])
    assert (report["status"], case["result"], case["confirmed"]) == ("complete", "crashed", True)


def test_the_nested_faults_minimised_case_is_reproduced_by_a_test(blastcell, toy, found):
    crashes = found[0] / "out/crashes.jsonl"
    setup, case = map(json.loads, crashes.read_text().splitlines())
    cookie = case["headers"]["Cookie"]
    assert setup["keep"] == {"id": r"id=(\w+)"} and cookie.startswith("id={id}")
    assert len(case["http"] + cookie + case.get("body", "")) < 170  # It needs 155.
    words = ("--snapshot", toy, "--cases", crashes, "--fail-on", "crashed")
    [again] = blastcell.json("firmware", "test", *words, status=1)["cases"]
    assert again["crashes"][0]["place"] in case["name"]


def test_a_resumed_run_has_the_nested_fault_even_after_a_mistake(blastcell, toy, found):
    folder, reports = found
    blastcell(*fuzz_words(toy, folder, NESTED, 0), status=2)
    again = blastcell.json(*fuzz_words(toy, folder, NESTED, 1))["fuzzing"]
    assert again["resumed"] == reports[-1]["fuzzing"]["corpus"] + 1
    assert [fault["reproduced"] for fault in again["faults"]] == [True]
    assert [file.name for file in folder.glob("out/corpus*")] == ["corpus.jsonl"]


def test_blind_mutation_misses_the_nested_fault_in_that_time(blastcell, toy, found, tmp_path):
    words = fuzz_words(toy, tmp_path, NESTED, SECONDS * len(found[1]))
    fuzzing = blastcell.json(*words, "--blind")["fuzzing"]
    assert fuzzing["executions"] > 50
    assert (fuzzing["faults"], fuzzing["blocks"], fuzzing["corpus"]) == ([], 0, 1)


@pytest.mark.parametrize("processor", PROCESSORS)
def test_a_raw_protocol_on_each_processor(processor, blastcell, tmp_path):
    snapshot = boot(blastcell, tmp_path, processor)
    report = fuzz_until_a_fault(blastcell, snapshot, tmp_path, RAW, 4)[-1]
    assert 20 < report["fuzzing"]["blocks"] < 2000  # Neither the kernel's nor the lab's.
    case = json.loads((tmp_path / "out/crashes.jsonl").read_text())
    assert bytes.fromhex(case["send_hex"]) == b"say=farewell"


def test_it_shows_its_progress_and_can_be_finished(blastcell, toy, tmp_path):
    with blastcell.spawn("--json", *fuzz_words(toy, tmp_path, NESTED, 3600)) as process:
        assert any(" executions in " in line for line in process.stderr)
        [job] = [job for job in blastcell.json("job", "ls") if job["state"] == "running"]
        blastcell("job", "finish", job["id"])
        report = json.loads(process.communicate()[0])
    assert (report["status"], report["problems"]) == ("incomplete", ["the fuzzing was ended early"])
    assert (tmp_path / "out/corpus.jsonl").read_text()


def test_what_cannot_be_fuzzed_is_refused(blastcell, toy, tmp_path):
    words = fuzz_words(toy, tmp_path, '{"command": "ls"}', 1)
    assert "no http, tcp or udp case" in blastcell(*words, status=2).stderr
    words = fuzz_words(toy, tmp_path, RAW, 1)
    assert "--blind" in blastcell(*words, "--nested", status=2).stderr
    (tmp_path / "corpus").write_text('\n{"case": "a", "input_base64": "?"}')
    assert "corpus:2" in blastcell(*words, "--corpus", tmp_path / "corpus", status=2).stderr
