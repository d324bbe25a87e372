"""What is too large to hold in memory."""

import hashlib
import os

import pytest
from blastcell import BadInputError, Sandbox, Snapshot, build_template

from tests.support import peak_memory

pytestmark = pytest.mark.timeout(3600)


def test_one_gibibyte_goes_in_and_out(own, tmp_path):
    client = own.client()
    (tmp_path / "roomy.toml").write_text('name = "roomy"\ndisk = 4096\n')
    build_template(tmp_path / "roomy.toml", client=client).wait()
    own("stop")  # The peak is then that of the transfer.
    sent, block = hashlib.sha256(), os.urandom(1 << 20)
    with (tmp_path / "large").open("wb") as file:
        for number in range(1024):
            piece = number.to_bytes(8) + block[8:]
            file.write(piece)
            sent.update(piece)

    with Sandbox.create("roomy", 3600, client=client) as box:
        assert box.filesystem.upload(tmp_path / "large", "/large") == sent.hexdigest()
        (tmp_path / "large").unlink()
        assert box.filesystem.stat("/large").size == 1 << 30
        with own.spawn("sandbox", "cp", f"{box.id}:/large", "-", text=False) as copy:
            assert hashlib.file_digest(copy.stdout, "sha256").digest() == sent.digest()
            assert copy.wait() == 0
        assert peak_memory(own.json("start")["pid"]) < 256 << 20


def test_a_snapshot_moves_to_another_lab_and_a_damaged_one_does_not(own, empty, tmp_path):
    file = tmp_path / "moved.snapshot"
    with Sandbox.create(client=own.client()) as box:
        pid = box.exec("echo disk >/kept; sleep 3600 & echo $!").stdout.strip()
        own("snapshot", "export", box.snapshot().id, file)
    moved = empty.line("snapshot", "import", file)
    with Snapshot.get(moved, client=empty.client()).fork() as box:
        assert box.exec(f"kill -0 {pid} && cat /kept").stdout == "disk\n"

    with file.open("r+b") as damaged:
        damaged.seek(file.stat().st_size // 2)
        damaged.write(b"not what was here")
    with pytest.raises(BadInputError):
        Snapshot.import_file(file, client=empty.client())
    assert [one["id"] for one in empty.json("snapshot", "ls")] == [moved]
    file.unlink()
