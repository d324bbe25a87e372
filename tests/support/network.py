"""For tests of the fake internet."""

import hashlib
import io

from blastcell import Sandbox

from tests.support.schemas import validate


def create(client, **request):
    info = client.request("POST", "/v1/sandboxes", {"ttl_seconds": 3600} | request)
    return Sandbox(client, info)


def run(box, script):
    """The output of a bash script, every command of which must succeed."""
    result = box.exec(["bash", "-eo", "pipefail", "-c", script], 900)
    assert result.exit_code == 0, result.stdout + result.stderr
    return result.stdout


def traffic(box):
    return validate(box.traffic(), "network")


def evidence(box, name):
    kept = io.BytesIO()
    kept.writelines(box.client.download(f"/v1/sandboxes/{box.id}/network/{name}"))
    return kept.getvalue()


def having(entries, **wanted):
    return [entry for entry in entries if wanted.items() <= entry.items()]


def only(entries, **wanted):
    found = having(entries, **wanted)
    assert len(found) == 1, f"{len(found)} entries have {wanted}: {entries}"
    return found[0]


def sha256(data):
    return hashlib.sha256(data).hexdigest()
