"""The small router on every processor and in every mode, and on its bad days."""

import base64
import json
import os
import urllib.request

import pytest

from tests.firmware import router

# As in prepare/standins.sh. The first is mips or mipsel, and serves the tests that need only one.
PROCESSORS = (
    os.environ.get("BLASTCELL_TEST_PROCESSORS") or "mips mipsel arm aarch64 powerpc x86"
).split()
MIPS = PROCESSORS[0]
# The crashed child and the panic also show that a fork's timers and console work.
FAULTS = [{"http": path, "port": 8080} for path in ("/cgi", "/panic", "/")]
OTHER_KINDS = [
    {"name": "udp", "udp": 7777, "send_hex": "70 69 6e 67", "expect": {"body": "^ping$"}},
    {"name": "wan", "http": "/", "port": 8080, "side": "wan", "expect": {"status": 200}},
    {"name": "loopback only", "tcp": 9000, "side": "wan"},
    {"name": "fuzz", "http": "/?name=a", "port": 8080, "mutate": 8, "seed": 3},
]


def run_cases(blastcell, folder, processor, cases, *words, **build):
    """`firmware test` on a new image; the evidence is in folder/out."""
    image = router.build(folder, processor, **build)
    (folder / "cases").write_text("\n".join(map(json.dumps, cases)))
    options = ("--cases", folder / "cases", "--out", folder / "out")
    return blastcell.json("firmware", "test", image, *options, *words)


def check_serves(report):
    assert (report["status"], report["boot"]["reached"]) == ("complete", "service"), report["boot"]
    assert [s["port"] for s in report["services"] if s["http_status"] == 200] == [8080]
    assert [f["title"] for f in report["findings"]] == ["Sent its serial to cloud.example"]


def check_survives_faults(report):
    assert [(case["result"], case["confirmed"]) for case in report["cases"]] == [
        ("crashed", True),
        ("panicked", True),
        ("passed", None),
    ]
    [crash] = report["cases"][0]["crashes"]
    assert crash["place"].startswith("/sbin/init+0x") and crash["registers"].count("\n") > 3, crash


def check_syscalls(report, folder):
    log = (folder / "out/syscalls.log").read_text()
    assert report["syscalls"] == {"count": log.count("\n"), "cut": False}
    assert '"/.nvram/=model", ' in log
    assert ") = ENOENT\n" in log
    assert " connect(" in log or " socketcall(3) = 0\n" in log


@pytest.mark.parametrize("processor", PROCESSORS)
def test_boots_is_traced_and_forks(processor, blastcell, check_schema, tmp_path):
    report = check_schema(run_cases(blastcell, tmp_path, processor, FAULTS, "--syscalls"))
    check_serves(report)
    check_survives_faults(report)
    check_syscalls(report, tmp_path)
    box = blastcell.line("sandbox", "create", "--snapshot", report["snapshot"])
    tools = "strace -e write busybox echo traced 2>&1; gdbserver --version"
    output = blastcell("sandbox", "exec", box, "--", "ash", "-c", tools).stdout
    assert 'write(1, "traced' in output and "GNU gdbserver" in output
    blastcell("sandbox", "rm", box)


@pytest.mark.timeout(3600)
def test_the_emulator_runs_in_a_microvm(blastcell, check_schema, tmp_path):
    report = check_schema(run_cases(blastcell, tmp_path, MIPS, FAULTS, "--nested"))
    check_serves(report)
    check_survives_faults(report)
    device = report["environment"]["device"]
    assert report["environment"]["emulator_runs_in"] == "microvm"
    assert (device["board"], device["microvm"]["board"]) == ("malta", "microvm")
    box = blastcell.line("sandbox", "create", "--snapshot", report["snapshot"])
    assert blastcell.line("sandbox", "exec", box, "--", "sh", "-c", "ls") == "ran ls"
    blastcell("sandbox", "rm", box)


def test_requiring_kvm_is_refused_without_it(copy_home, tmp_path):
    words = ("firmware", "run", router.build(tmp_path, MIPS), "--nested", "--require-kvm")
    assert "KVM is required" in copy_home(BLASTCELL_ACCEL="tcg")(*words, status=3).stderr


def test_a_daemon_runs_alone(blastcell, check_schema, tmp_path):
    words = ("--syscalls", "--", "/sbin/init")
    report = check_schema(run_cases(blastcell, tmp_path, MIPS, FAULTS[::2], *words))
    check_serves(report)
    check_syscalls(report, tmp_path)
    assert report["program"]["exit_code"] is None
    assert report["environment"]["device"]["emulator"]["program"] == "qemu-user-static"
    assert [case["result"] for case in report["cases"]] == ["crashed", "passed"]


def test_a_program_runs_alone(blastcell, tmp_path):
    run = ("firmware", "run", router.build(tmp_path, MIPS), "--")
    report = blastcell.json(*run, "/bin/sh", "-c", "two words")
    assert (report["status"], report["services"]) == ("complete", [])
    assert (report["program"]["exit_code"], report["program"]["output"]) == (0, "ran two words\n")
    assert "absolute path" in blastcell(*run, "sh", status=2).stderr


def test_a_boot_that_stops_says_what_to_try(blastcell, tmp_path):
    image = router.build(tmp_path, MIPS, nvram=b"")
    report = blastcell.json("firmware", "run", image, "--fail-on", "no_service", status=1)
    assert (report["status"], report["snapshot"]) == ("incomplete", None)
    assert "lan_ipaddr" in report["boot"]["advice"][-1]


@pytest.fixture(scope="module")
def cured(blastcell, tmp_path_factory):
    """That same device with shims, in 2031, and the report's file."""
    folder = tmp_path_factory.mktemp("cured")
    (folder / "shims").write_text('nvram = { lan_ipaddr = "192.168.9.1" }')
    words = ("--shims", folder / "shims", "--clock", "2031-04-05")
    report = run_cases(blastcell, folder, MIPS, OTHER_KINDS, *words, nvram=b"")
    return report, folder / "out/report.json"


def test_shims_cure_it(cured):
    assert (cured[0]["status"], cured[0]["boot"]["lan"]) == ("complete", "192.168.9.1")


def test_cases_over_udp_and_from_the_wan(cured):
    udp, wan, loopback = cured[0]["cases"][:3]
    assert (udp["result"], wan["result"]) == ("passed", "passed")
    assert (loopback["result"], loopback["reason"]) == ("unmet", "the connection was refused")


def test_mutation_finds_the_planted_crash(cured):
    original, *mutants = cured[0]["cases"][3:]
    crashed = [case for case in mutants if case["result"] == "crashed"]
    assert (original["result"], len(mutants)) == ("passed", 8)
    assert 0 < len(crashed) < 8
    assert all(b"name=" + b"A" * 201 in base64.b64decode(c["request_base64"]) for c in crashed)


def test_its_web_page_is_forwarded(blastcell, cured):
    box = blastcell.line("sandbox", "create", "--snapshot", cured[0]["snapshot"])
    url = blastcell.line("sandbox", "forward", box, 8080)
    with urllib.request.urlopen(url, timeout=60) as page:
        assert page.read().startswith(b"model= visit=")
    blastcell("sandbox", "rm", box)


def test_a_replay_is_the_same(blastcell, check_schema, cured):
    report, file = cured
    again = check_schema(blastcell.json("replay", file))
    assert again["replay"]["same"], again["replay"]
    assert again["environment"]["device"]["guest_time"].startswith("2031-04-05")
    assert again["environment"]["shims_sha256"] == report["environment"]["shims_sha256"] != ""
    requests = [[case.get("request") for case in one["cases"]] for one in (report, again)]
    assert requests[0] == requests[1]
