"""Runs the unpacker on this host, for images that the tests have made themselves."""

import json
import os
import subprocess
import sys
import tarfile

from guest.firmware.fwlab.export import to_json
from guest.firmware.fwlab.limits import Budget
from guest.firmware.fwlab.unpack import unpack
from tests.firmware.images import FILES, LINKS
from tests.support import ROOT


class Unpacked:
    def __init__(self, image, out, max_bytes=64 << 20, max_files=1000, root=None, unblob=None):
        if unblob:
            # In a process of its own, as it has other versions of some of our libraries.
            (out / "input").write_bytes(image)
            words = map(str, (out / "input", out, max_bytes, max_files, 8, "", "unblob"))
            env = os.environ | {"PYTHONPATH": f"{unblob}:{ROOT}/guest/firmware"}
            text = subprocess.check_output([sys.executable, "-Bm", "fwlab", *words], env=env)
        else:
            text = to_json(unpack(image, Budget(max_bytes, max_files, 8), out, root))
        self.result = json.loads(text)
        self.problems = self.result["problems"]
        self.findings = {(f["id"], f["path"]) for f in self.result.get("findings", [])}
        self.out = out

    @property
    def listing(self):
        rows = map(json.loads, (self.out / "listing.jsonl").read_text().splitlines())
        return {row["path"]: row for row in rows}

    def assert_whole(self, links=True):
        assert self.problems == []
        with tarfile.open(self.out / "rootfs.tar") as archive:
            assert {m.name: archive.extractfile(m).read() for m in archive if m.isreg()} == FILES
            targets = {m.name: m.linkname for m in archive if m.issym()}
        whole = (self.out / "rootfs.tar").read_bytes()
        files = [row for row in self.listing.values() if row["type"] == "file"]
        assert {row["path"][1:]: whole[row["offset"] :][: row["size"]] for row in files} == FILES
        assert targets == LINKS if links else targets.keys() == LINKS.keys()
        assert self.findings == {("empty_password", "/etc/passwd")}

    def assert_fails(self, cause):
        assert cause in " ".join(self.problems)
        assert not {"rootfs", "findings"} & self.result.keys()
        assert not (self.out / "rootfs.tar").exists()
