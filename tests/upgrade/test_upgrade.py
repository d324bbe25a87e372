"""Real guests that an earlier release stored run under this one."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.fixtures.stock import NOTE, check_records, stock
from tests.support import CACHE
from tests.support.cli import Cli
from tests.support.server import serving

LINES = Path(__file__).with_name("releases.txt").read_text().splitlines()
RELEASES = [line for line in LINES if not line.startswith("#")]
SHOW = "cat /root/note /dev/shm/note /etc/who; pidof sleep >/dev/null && echo running"
WHOLE = f"{NOTE}\n{NOTE}\nmine\nrunning"


@pytest.fixture(scope="module", params=RELEASES)
def lab(request, tmp_path_factory, only_loopback):
    folder = tmp_path_factory.mktemp("upgrade")
    binary = CACHE / "releases" / request.param / "build/blastcell"
    old = Cli(folder / "home", BLASTCELL_BIN=str(binary))
    ids = stock(old, folder)
    old("snapshot", "export", ids["snapshot"], folder / "exported.snapshot")
    old("template", "export", "mine", folder / "exported.template")
    old("stop")
    new = Cli(old.home)
    check_records(new, ids, folder)
    yield SimpleNamespace(cli=new, old=old, ids=ids, folder=folder)
    new("stop")


def sh(cli, box, script, **options):
    return cli.line("sandbox", "exec", box, "--", "sh", "-c", script, **options)


def test_its_snapshot_and_its_hibernated_sandbox_run_on_for_their_key(lab):
    with serving(lab.cli) as server:
        env = server.remote | {"BLASTCELL_API_KEY": lab.ids["keys"]["submit"]}
        restored = lab.cli.line("sandbox", "create", "--snapshot", lab.ids["snapshot"], env=env)
        for box in (restored, lab.ids["sandbox"]):
            assert sh(lab.cli, box, SHOW, env=env) == WHOLE
            assert (
                sh(lab.cli, lab.cli.line("sandbox", "fork", box, env=env), SHOW, env=env) == WHOLE
            )
        # It trusts the authority of its day.
        sh(lab.cli, restored, "curl -sSf https://still.example/", env=env)


def test_its_disk_boots_afresh(lab):
    box = lab.cli.line("sandbox", "create", "--snapshot", lab.ids["snapshot"], "--fresh-boot")
    assert sh(lab.cli, box, "cat /root/note; ls /dev/shm") == NOTE


def test_its_template_runs_without_a_build(lab):
    result = lab.cli("run", "--template", "mine", "--", "sh", "-c", "cat /etc/who; pidof sleep")
    assert result.stdout.startswith("mine\n") and "boot" not in result.stderr


@pytest.mark.parametrize("kind", ["detonation", "triage", "firmware"])
def test_its_jobs_replay(lab, kind):
    replay = lab.cli.json("replay", lab.ids[kind])["replay"]
    # Today's download has a marked line, which starts /bin/true, and one signature is new. crontab
    # notes the second in which it ran.
    expected = re.compile(r"/\.fonts/helper |/bin/true|id=hook-calls-out|/crontabs/user ")
    differences = replay["only_before"] + replay["only_now"]
    assert ([line for line in differences if not expected.search(line)], replay["notes"]) == (
        [],
        [],
    )


def test_its_exports_open_in_a_new_lab(lab, empty):
    empty("template", "import", lab.folder / "exported.template")
    assert empty.line("run", "--template", "mine", "--", "cat", "/etc/who") == "mine"
    snapshot = empty.line("snapshot", "import", lab.folder / "exported.snapshot")
    box = empty.line("sandbox", "create", "--snapshot", snapshot)
    assert sh(empty, box, SHOW) == WHOLE
    sh(empty, box, "curl -sSf https://another-lab.example/")


def test_the_earlier_release_refuses_the_upgraded_folder_and_harms_nothing(lab):
    lab.cli("stop")
    assert "use a newer blastcell" in lab.old("gc", status=3).stderr
    assert lab.cli.json("check")["ok"]
