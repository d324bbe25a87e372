"""The first use of `base`, and its use after an upgrade."""

import pytest

from tests.support.recipes import build, triage
from tests.support.store import pretend_another_vmm_made_every_snapshot, sql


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


@pytest.mark.parametrize("host_has_restarted", [True, False])
def test_a_template_whose_restore_fails_is_made_again(own, tmp_path, host_has_restarted):
    build(own, tmp_path, name="mine", start="sleep 9999")
    own("stop")
    change = "json_set(body, '$.devices.size', 1000)"
    if host_has_restarted:
        change = f"json_set({change}, '$.created_at', 1)"
    sql(own, f"UPDATE records SET body = {change} WHERE kind = 'snapshot'")

    for name, remedy in (("base", "baking the base template again"), ("mine", "booted afresh")):
        if not host_has_restarted:
            assert "QEMU" in own("run", "--template", name, "--", "true", status=125).stderr
        said = own("run", "--template", name, "--", "true").stderr
        assert remedy in said and "could not be restored" in said
    own("stop")
    assert "baking" not in own("run", "--", "true").stderr
