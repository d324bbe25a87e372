"""One quick boot, of a small ARM router, and cases in its forks."""

import base64
import json
import subprocess
from xml.etree import ElementTree

import pytest

from tests.firmware import router
from tests.support import ROOT

CASES = r"""
[[setup]]
http = "POST /login"
port = 8080
keep = { id = 'id=(\w+)' }

[[case]]
name = "hang"
http = "/hang"
port = 8080
timeout = 2

[[case]]
name = "crash"
http = "/?name={name}"
port = 8080
values = { name = ["LONG", "short"] }

[[case]]
name = "cgi"
http = "/cgi"
port = 8080

[[case]]
name = "token"
http = "/admin/mark/call"
port = 8080
headers = { Cookie = "id={id}" }
expect = { status = 200, file = "/tmp/mark", callback = "203.0.113.9" }

[[case]]
name = "untouched"
http = "/admin"
port = 8080
expect = { status = 403, file = "/tmp/mark" }

[[case]]
name = "nvram"
tcp = 8080
timeout = 30
send = "GET /"
nvram = { model = ["one", "two"] }
expect = { body = "model=one" }

[[case]]
name = "command"
command = "uptime"
expect = { status = 0, body = "ran uptime" }
""".replace("LONG", "A" * 300)


@pytest.fixture(scope="module")
def out(blastcell, tmp_path_factory):
    folder = tmp_path_factory.mktemp("router")
    image = router.build(folder, "arm")
    (folder / "cases.toml").write_text(CASES)
    words = ("--cases", folder / "cases.toml", "--out", folder / "out", "--fail-on", "crashed")
    blastcell("firmware", "test", image, *words, status=1)
    return folder / "out"


@pytest.fixture(scope="module")
def report(out, check_schema):
    return check_schema(json.loads((out / "report.json").read_text()))


def test_a_daemon_that_needs_nvram_serves_on_its_own_port(report):
    assert (report["status"], report["boot"]["reached"]) == ("complete", "service")
    assert (report["boot"]["lan"], report["boot"]["unknown_nvram"]) == ("192.168.7.1", ["model"])
    assert "nvram" in {intervention["id"] for intervention in report["boot"]["interventions"]}
    services = {s["port"]: (s["process"], s["lan"], s["http_status"]) for s in report["services"]}
    assert services == {
        7777: ("init", None, None),
        8080: ("init", "open", 200),
        9000: ("init", "not_bound", None),
    }


def test_a_serial_sent_home_is_flagged(report):
    assert [request["host"] for request in report["network"]["http"]] == ["cloud.example"]
    assert [f["title"] for f in report["findings"]] == ["Sent its serial to cloud.example"]


def test_each_case_gets_its_own_fork(report):
    cases = report["cases"]
    assert [(case["result"], case["confirmed"]) for case in cases] == [
        ("hung", True),
        ("crashed", True),
        ("passed", None),
        ("crashed", True),
        ("passed", None),
        ("unmet", None),
        ("passed", None),
        ("unmet", None),
        ("passed", None),
    ]
    assert [cases[n]["crashes"][0]["signal"] for n in (1, 3)] == [6, 11]
    crash = cases[3]["crashes"][0]
    assert crash["place"].startswith("/sbin/init+0x") and "pc :" in crash["registers"]
    assert b"A" * 300 in base64.b64decode(cases[1]["request_base64"])
    assert cases[5]["reason"] == "/tmp/mark does not exist"
    assert cases[2]["body"] == cases[5]["body"]  # Which counts the visits.


def test_junit_agrees(out):
    suite = ElementTree.parse(out / "junit.xml").getroot()
    assert (len(suite), suite.get("failures"), len(suite.findall("*/failure"))) == (9, "5", 5)


def test_the_snapshot_gives_the_shell_and_the_web_page(blastcell, report):
    box = blastcell.line("sandbox", "create", "--snapshot", report["snapshot"])
    assert blastcell.line("sandbox", "exec", box, "--", "sh", "-c", "ls") == "ran ls"
    blastcell("sandbox", "rm", box)


def test_an_emulator_is_in_a_microvm_wherever_there_is_kvm(report):
    environment = report["environment"]
    device, has_kvm = environment["device"], environment["hardware_isolation"]
    assert environment["emulator_runs_in"] == ("microvm" if has_kvm else "jail")
    assert device["hardware_isolation"] == has_kvm
    assert (device["emulator"]["program"], device["board"]) == ("qemu-system-arm", "virt")


def test_the_tutorial_gives_what_the_manual_shows(blastcell, tmp_path):
    image = tmp_path / "router.tar.gz"
    subprocess.run([ROOT / "examples/firmware/build.sh", image], check=True)
    report = blastcell.json("firmware", "test", image, "--cases", "examples/firmware/cases.toml")
    assert [case["result"] for case in report["cases"]] == ["passed", "passed", "crashed"]
    assert [finding["title"] for finding in report["findings"]] == [
        "Sent its serial to cloud.example"
    ]
