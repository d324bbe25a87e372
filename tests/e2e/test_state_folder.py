"""A state folder that is lost, foreign, damaged or full."""

import os
import subprocess

import pytest
from blastcell import BlastcellError, Sandbox, build_template

from tests.support import wait_for
from tests.support.recipes import write
from tests.support.store import change_a_byte, manifest, sql


def names(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def plant(home, *files):
    for name in files:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("mine")


@pytest.mark.parametrize(
    "lose", [os.unlink, lambda file: os.truncate(file, 0)], ids=["gone", "empty"]
)
def test_without_its_store_nothing_starts_and_nothing_is_lost(own, lose):
    store, layers = own.home / "store.db", names(own.home / "layers")
    good = store.read_bytes()
    lose(store)
    own("doctor", status=None)
    for words in (("job", "ls"), ("gc",), ("serve", "--listen", "127.0.0.1:0")):
        assert "put store.db back from a backup" in own(*words, status=3).stderr
    assert own.json("check", status=3)["damage"][0]["affects"] == ["everything in the folder"]
    assert names(own.home / "layers") == layers
    store.write_bytes(good)
    assert "baking" not in own("run", "--", "true").stderr


@pytest.mark.parametrize("file", ["files/" + "0f" * 32, "layers/map.png", "scratch/notes/day1.txt"])
def test_a_folder_of_the_users_is_refused(empty, file):
    plant(empty.home, file)
    assert "set BLASTCELL_HOME to a new folder" in empty("job", "ls", status=3).stderr
    assert (empty.home / file).read_text() == "mine"


def test_files_that_the_store_does_not_know_are_never_deleted(own):
    mine = {"files/" + "0f" * 32, "layers/layer_" + "0f" * 8, "scratch/tmp-backup/notes"}
    plant(own.home, *mine)
    own("gc")
    assert names(own.home) >= mine
    checked = own.json("check")
    assert checked["ok"] and len(checked["notes"]) == 2


def test_an_older_store_costs_no_layer_of_the_newer_one(own):
    store = own.home / "store.db"
    older = store.read_bytes()
    snapshot = own.line("sandbox", "snapshot", own.line("sandbox", "create"))
    own("stop")
    newer = store.read_bytes()
    store.write_bytes(older)
    own("gc")
    own("stop")
    store.write_bytes(newer)
    assert "afresh" not in own("sandbox", "create", "--snapshot", snapshot).stderr


@pytest.fixture
def snapshot(own):
    with own.client() as client, Sandbox.create(client=client) as box:
        box.exec("printf 'ON%s' DISK >/root/note; printf 'IN%s' MEMORY >/dev/shm/note")
        return box.snapshot().id


def top_layer(cli, snapshot, image):
    return cli.home / "layers" / manifest(cli, snapshot)[image]["layers"][-1]


@pytest.mark.parametrize("restart", [False, True])
def test_a_changed_byte_of_a_disk_reaches_no_guest_and_no_export(own, snapshot, restart, tmp_path):
    own("sandbox", "create", "--snapshot", snapshot)  # The server has the layer open.
    if restart:
        own("stop")
    layer = top_layer(own, snapshot, "disk")
    change_a_byte(layer, b"ONDISK")
    cause = f"layer {layer.name} is damaged"
    assert cause in own("sandbox", "create", "--snapshot", snapshot, status=3).stderr
    assert cause in own("snapshot", "export", snapshot, tmp_path / "file", status=3).stderr
    assert not (tmp_path / "file").exists()
    [damage] = own.json("check", status=3)["damage"]
    assert cause in damage["problem"] and damage["affects"] == [f"snapshot {snapshot}"]
    own("snapshot", "rm", snapshot)
    assert own.json("check")["ok"]


def test_damaged_memory_stops_its_guests_and_leaves_the_disk_usable(own, snapshot):
    with own.client() as client:
        running = Sandbox.get(own.line("sandbox", "create", "--snapshot", snapshot), client=client)
        layer = top_layer(own, snapshot, "memory")
        with layer.open("r+b") as file:  # No other state folder shares this one.
            file.seek(layer.read_bytes().index(b"INMEMORY"))
            file.write(b"X")
        wait_for(lambda: running.status == "failed")
        assert f"layer {layer.name} is damaged" in running.info["failure"]
        booted = Sandbox.get(own.line("sandbox", "create", "--snapshot", snapshot), client=client)
        assert f"layer {layer.name} is damaged" in booted.info["fresh_boot"]
        assert booted.exec("cat /root/note /dev/shm/note").stdout == "ONDISK"


@pytest.mark.parametrize("image", ["disk", "memory"])
def test_damage_that_leaves_no_trace_on_its_file_is_found_too(own, snapshot, image):
    """As when the medium decays. A changed checksum does the same, and leaves the layer's times."""
    own("stop")
    sums = top_layer(own, snapshot, image).with_suffix(".sums")
    content = sums.read_bytes()
    pages = (len(content) // 8 - 40) if image == "memory" else len(content) // 8 - 2
    sums.chmod(0o600)
    sums.write_bytes(bytes(8 * pages) + content[8 * pages :])  # Those of its index stay.
    with own.client() as client:
        box = Sandbox.get(own.line("sandbox", "create", "--snapshot", snapshot), client=client)
        if image == "disk":
            with pytest.raises(BlastcellError):
                box.exec("echo 3 >/proc/sys/vm/drop_caches; cat /root/note")
        wait_for(lambda: box.status == "failed")
        assert "does not match its checksum" in box.info["failure"]


def test_a_damaged_built_in_template_is_named_and_baked_again(own):
    [base] = [each for each in own.json("template", "ls") if each["name"] == "base"]
    own("stop")
    change_a_byte(own.home / "layers" / manifest(own, base["generation"])["devices"]["layer"])
    [damage] = own.json("check", status=3)["damage"]
    assert "template base" in damage["affects"]
    said = own("run", "--", "true").stderr
    assert "baking the base template again" in said and "is damaged" in said


def test_a_damaged_record_is_set_aside_by_name(own, snapshot, tmp_path):
    file = write(tmp_path / "t.toml", name="mine")
    with own.client() as client:
        bad, good = (build_template(file, client=client).wait()["job"] for _ in range(2))
    own("stop")
    layers = names(own.home / "layers")
    sql(own, "UPDATE records SET body = '[' || substr(body, 2) WHERE id IN (?, ?)", bad, snapshot)

    assert [job["id"] for job in own.json("job", "ls")] == [good]
    assert [job["id"] for job in own.json("job", "ls", "--search", "mine")] == [good]
    assert f"job {bad} is damaged" in own("job", "show", bad, status=3).stderr
    assert f"job {bad} is damaged" in (own.home / "server.log").read_text()
    affected = [damage["affects"] for damage in own.json("check", status=3)["damage"]]
    assert affected == [[f"snapshot {snapshot}"], [f"job {bad}"]]
    assert snapshot in own("gc").stderr and names(own.home / "layers") == layers

    own("job", "rm", bad)
    own("snapshot", "rm", snapshot)
    assert own.json("gc")["bytes"] > 0 and own.json("check")["ok"]
    assert os.listdir(own.home / "jobs") == [good]


def test_a_hibernated_sandbox_outlives_damage_to_its_record(own):
    box = own.line("sandbox", "create")
    own("sandbox", "exec", box, "--", "sh", "-c", "echo kept >/dev/shm/note")
    own("sandbox", "hibernate", box)
    own("stop")
    sql(own, "UPDATE records SET body = substr(body, 1, 20) WHERE kind = 'sandbox'")
    [damage] = own.json("check", status=3)["damage"]
    restore, delete = (command.split()[1:] for command in damage["remedy"].split("`")[1::2])
    assert own.line("sandbox", "exec", own.line(*restore), "--", "cat", "/dev/shm/note") == "kept"
    own(*delete)
    assert own.json("check")["ok"]


def test_check_names_a_job_whose_evidence_has_changed(copy_home, tmp_path):
    own = copy_home("persona")
    (tmp_path / "s.sh").write_text("echo payload >~/dropped\n")
    report = own.json("detonate", tmp_path / "s.sh")
    assert own.json("check")["ok"]
    [stored] = [file["stored"] for file in report["files"] if file["path"].endswith("/dropped")]
    change_a_byte(own.home / "jobs" / report["job"] / "output" / stored)
    shown = own("check", status=3).stdout
    assert stored in shown and f"affects  job {report['job']}" in shown


def test_on_a_full_disk_a_key_is_revoked_and_room_is_made(empty, tmp_path):
    """The disk is filled to the last block again before each step."""
    script = f"""
        mkdir disk; mount -t tmpfs -o size=24m x disk; export BLASTCELL_HOME=$PWD/disk/home
        b() {{ "{empty.env["BLASTCELL_BIN"]}" "$@"; }}
        fill() {{ cat /dev/zero >>disk/filler 2>/dev/null || :; }}
        trap 'b stop' EXIT
        b key create leaver; b key create other
        fill; b key rm leaver
        for round in 1 2 3; do b stop; fill; b gc; fill; b job ls --state done; done
        b stop; fill; b key rm other; b stop; fill; b check
        b --json key ls"""
    isolate = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    said = subprocess.check_output([*isolate, "sh", "-ec", script], env=empty.env, cwd=tmp_path)
    assert b"no damage" in said and b"\n[]\n" in said
