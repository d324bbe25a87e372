"""A rewound VMM is the same machine each time, on every board, whatever its last guest did."""

import json
import subprocess

import pytest

from tests.firmware import router
from tests.firmware.test_assembled_devices import MIPS, PROCESSORS
from tests.support import BUILD

# Its one line has the uptime in whole seconds, the clock, and random bytes.
LOOK = (
    "test ! -e /var/mark && "
    "echo $(cut -d. -f1 /proc/uptime) $(date +%s) $(head -c 8 /dev/urandom | od -An -tx8)"
)
HARM = {
    "writes": "head -c 3000000 /dev/urandom >/var/mark; sync; echo done",
    "connects": "(echo GET; sleep 99) | $NC 203.0.113.9 4444 & sleep 2; echo done",
    "floods": "echo done; yes >/dev/console & yes",
    "wedges": "echo done; for n in 1 2 3 4 5 6; do while :; do :; done & done; "
    "echo u >/proc/sysrq-trigger; echo i >/proc/sysrq-trigger",
}
PANIC = "echo c >/proc/sysrq-trigger"


def probe(cli, snapshot, shell, scripts):
    """For each script: whose VMM it had, its first line, and how the VMM differed afterwards."""
    cli("stop")
    command = [BUILD / "rewind_probe", snapshot, shell, *scripts]
    output = subprocess.run(command, env=cli.env, stdout=subprocess.PIPE, text=True, check=True)
    return [line.split("\t") for line in output.stdout.splitlines()]


def check_rewinds(cli, snapshot, shell, nc):
    scripts = [LOOK]
    for harm in HARM.values():
        scripts += [harm.replace("$NC", nc), LOOK]
    *lines, panic, after = probe(cli, snapshot, shell, [*scripts, PANIC, LOOK])
    assert [line[0] for line in lines] == ["new"] + ["rewound"] * (len(scripts) - 1)
    assert [line[2] for line in lines] == [""] * len(scripts)
    assert [line[1] for line in lines[1::2]] == ["done"] * len(HARM)
    assert (panic[2], after[0], after[2]) == ("gone", "new", "")
    uptimes, clocks, noise = zip(*(line[1].split() for line in lines[::2]), strict=True)
    assert int(uptimes[-1]) <= int(uptimes[0]) + 1
    assert int(clocks[-1]) >= int(clocks[0]) + 4
    assert len(set(noise)) == len(noise)


@pytest.mark.parametrize("processor", PROCESSORS)
def test_a_device_is_the_same_after_each_rewind(processor, blastcell, tmp_path):
    snapshot = blastcell.json("firmware", "run", router.build(tmp_path, processor))["snapshot"]
    check_rewinds(blastcell, snapshot, "ash", "nc")


@pytest.mark.parametrize("machine", ["cpus = 1", "cpus = 2", 'board = "q35"'])
def test_a_template_is_the_same_after_each_rewind(machine, own, tmp_path):
    kernel = 'kernel = "linux-image-6.12-amd64"' if "q35" in machine else ""
    (tmp_path / "t.toml").write_text(f'name = "t"\n{machine}\n{kernel}')
    own("template", "build", tmp_path / "t.toml")
    box = own.line("sandbox", "create", "--template", "t")
    nc = "bash -c 'cat >/dev/tcp/$0/$1'"
    check_rewinds(own, own.line("sandbox", "snapshot", box), "bash", nc)


@pytest.fixture(scope="module")
def booted(blastcell, tmp_path_factory):
    image = router.build(tmp_path_factory.mktemp("booted"), MIPS)
    return blastcell.json("firmware", "run", image)["snapshot"]


def run_paths(cli, snapshot, folder, paths, *words, **expect):
    cases = [{"http": path, "port": 8080, "expect": expect} for path in paths]
    (folder / "cases").write_text("\n".join(map(json.dumps, cases)))
    options = ("--snapshot", snapshot, "--cases", folder / "cases", "--jobs", 1, *words)
    return cli.json("firmware", "test", *options)["cases"]


def test_cases_share_a_vmm_and_nothing_else(blastcell, booted, tmp_path):
    paths = ["/", "/mark", "/", "/cgi", "/"]
    cases = run_paths(blastcell, booted, tmp_path, paths, file="/tmp/mark")
    assert [case.get("rewound") for case in cases] == [None] + [True] * 4
    assert [case["result"] for case in cases] == ["unmet", "passed", "unmet", "crashed", "unmet"]
    assert cases[3]["confirmed"] and len({case["body"] for case in cases}) == 1


def test_a_case_sees_no_traffic_of_the_one_before(blastcell, booted, tmp_path):
    cases = [{"http": path, "port": 8080, "timeout": 3} for path in ("/call", "/", "/call")]
    expect = {"expect": {"callback": "203.0.113.9"}}
    (tmp_path / "cases").write_text("\n".join(json.dumps(case | expect) for case in cases))
    words = ("--snapshot", booted, "--cases", tmp_path / "cases", "--jobs", 1)
    results = [case["result"] for case in blastcell.json("firmware", "test", *words)["cases"]]
    assert results == ["passed", "unmet", "passed"]


def test_rewinding_can_be_turned_off(blastcell, booted, tmp_path, request):
    cases = run_paths(blastcell, booted, tmp_path, ["/", "/"], "--no-rewind")
    without = blastcell.copy_to(tmp_path / "home", BLASTCELL_REWIND="0")
    request.addfinalizer(lambda: without("stop"))
    cases += run_paths(without, booted, tmp_path, ["/", "/"])
    assert [(case["result"], case.get("rewound")) for case in cases] == [("passed", None)] * 4
    said = [
        {check["name"]: check["status"] for check in cli.json("doctor")["checks"]}["rewind"]
        for cli in (blastcell, without)
    ]
    assert said == ["ok", "warning"]
