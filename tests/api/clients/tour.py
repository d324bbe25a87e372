"""Drives PandaStack's Python client; test_pandastack.py runs it."""

import os

from pandastack import Sandbox
from pandastack.exceptions import NotFoundError

assert os.environ["PANDASTACK_API"].startswith("http://127.0.0.1:")

with Sandbox.create(ttl_seconds=900, metadata={"client": "python"}) as box:
    assert (box.template, box.status) == ("base", "running")
    result = box.exec("echo out; echo err >&2; exit 3")
    assert (result.stdout, result.stderr, result.exit_code) == ("out\n", "err\n", 3)
    assert box.exec("sleep 600", timeout_seconds=1).exit_code == 124
    chunks = []
    assert box.exec_stream("echo 'é\u2028'; exit 4", on_stdout=chunks.append) == 4
    assert "".join(chunks) == "é\u2028\n"

    box.filesystem.write("/work/a b.bin", bytes(range(256)))
    assert box.filesystem.read("/work/a b.bin") == bytes(range(256))
    assert [(one.name, one.size) for one in box.filesystem.listdir("/work")] == [("a b.bin", 256)]
    assert box.filesystem.stat("/work").is_dir and not box.filesystem.exists("/nope")

    pid = box.exec("sleep 900 & echo $!").stdout.strip()
    same_machine = f"kill -0 {pid} && test -s '/work/a b.bin'"
    with box.fork(metadata={"role": "child"}) as child:
        child.exec(same_machine, check=True)
        assert child.metadata["role"] == "child"
    winner, loser = box.fork_tree(2)
    assert winner.promote(cleanup_siblings=True)["deleted"] == [loser.id]
    winner.kill()
    with Sandbox.create(from_snapshot=box.snapshot()) as restored:
        restored.exec(same_machine, check=True)

    box.pause()
    assert box.refresh().status == "paused"
    box.resume()
    box.hibernate()
    box.wake()
    box.exec(same_machine, check=True)
    assert box.set_ttl(500)["ttl_seconds"] == box.lifecycle()["ttl_seconds"] == 500
    box.exec("echo marker >/dev/console")
    assert any("marker" in line for line in box.logs(follow=True))
    assert [one.id for one in Sandbox.list()] == [box.id]

try:
    Sandbox.get(box.id)
except NotFoundError:
    print("toured")
