"""The first use of `base`, and its use after an upgrade."""

from tests.support.recipes import build, triage
from tests.support.store import pretend_another_vmm_made_every_snapshot


def test_a_killed_bake_and_then_two_first_runs_at_once(empty):
    with empty.spawn("run", "--", "true") as doomed:
        next(line for line in doomed.stderr if "booting Debian" in line)
        empty.kill_server()
    with empty.spawn("run", "--", "echo", "a") as one, empty.spawn("run", "--", "echo", "b") as two:
        (first, said), (second, more) = one.communicate(), two.communicate()
    assert (first, second) == ("a\n", "b\n")
    assert (said + more).count("booting Debian") <= 1
    assert len([each for each in empty.json("template", "ls") if each["generation"]]) == 1


def test_after_a_vmm_upgrade(own, tmp_path):
    build(own, tmp_path, name="mine", start="sleep 9999")
    target = {"start": "sleep 9999", "ready": "pidof sleep"}
    triage(own, tmp_path, "pidof sleep && echo >/tmp/hit", target=target)
    pretend_another_vmm_made_every_snapshot(own)

    said = own("run", "--", "true").stderr
    assert "baking the base template again" in said and "99.0.0" in said
    said = own("run", "--template", "mine", "--", "pidof", "sleep").stderr
    assert "99.0.0" in said and "the disk is booted afresh" in said
    assert "99.0.0" in own.json("sandbox", "create", "--template", "mine")["fresh_boot"]
    again = own.json("replay", tmp_path / "out")
    assert "booted afresh" in again["replay"]["notes"][0]
    assert again["versions"][0]["result"] == "reproduced"
