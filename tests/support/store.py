"""Looking into a state folder, and damaging it."""

import json
import shutil
import sqlite3
from contextlib import closing


def sql(cli, statement, *values):
    with closing(sqlite3.connect(cli.home / "store.db")) as store, store:
        return store.execute(statement, values).fetchall()


def manifest(cli, snapshot):
    [(body,)] = sql(cli, "SELECT body FROM records WHERE kind = 'snapshot' AND id = ?", snapshot)
    return json.loads(body)


def pretend_another_vmm_made_every_snapshot(cli):
    cli("stop")
    change = "json_set(body, '$.backend_version', '99.0.0')"
    sql(cli, f"UPDATE records SET body = {change} WHERE kind = 'snapshot'")


def change_a_byte(layer, within=b""):
    """In place. A file that other state folders share is first replaced by a copy."""
    if layer.stat().st_nlink > 1:
        shutil.copy(layer, layer.with_name("copy"))
        layer.with_name("copy").replace(layer)
    content = layer.read_bytes()
    at = content.index(within)
    layer.chmod(0o600)
    with layer.open("r+b") as file:
        file.seek(at)
        file.write(bytes([content[at] ^ 1]))
