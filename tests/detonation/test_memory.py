import json
import subprocess

import pytest

from tests.support.detonation import TOOLS
from tests.support.recipes import build


def volatility(folder, *words):
    command = [
        TOOLS / "volatility3/bin/vol",
        "--quiet",
        "--offline",
        "--cache-path",
        folder,
        "-r",
        "json",
    ]
    command += ["-s", folder / "symbols", "-f", folder / "memory.raw", *words]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_volatility_lists_the_samples_process(detonate):
    report = detonate("true", "--memory", "--", "--its-flag", name="specimen")
    assert (report["status"], report["memory"]["symbols"]) == (
        "complete",
        "symbols/linux/kernel.json",
    )
    pid = report["processes"][0]["pid"]
    listed = {row["PID"]: row for row in volatility(detonate.out, "linux.pslist")}
    assert (listed[pid]["COMM"], listed[pid]["UID"]) == ("specimen", 1000)
    assert (listed[listed[pid]["PPID"]]["COMM"], listed[1]["COMM"]) == ("acpid", "systemd")
    assert listed[pid]["CREATION TIME"][:4] == report["created_at"][:4]
    [row] = volatility(detonate.out, "linux.psaux", "--pid", str(pid))
    assert row["ARGS"].endswith("/home/user/Downloads/specimen --its-flag")


def test_a_process_with_much_memory_is_held_as_it_exits(detonate):
    sample = b"#!/usr/bin/python3\nimport os\nballast = b'x' * (10 << 20)\nos._exit(0)\n"
    report = detonate(sample, "--memory")
    assert (report["status"], report["notes"]) == ("complete", [])
    [row] = volatility(detonate.out, "linux.psaux", "--pid", str(report["processes"][0]["pid"]))
    assert row["ARGS"].endswith("/home/user/Downloads/sample")


@pytest.mark.parametrize("tier", ["persona", "persona-deep"])
def test_memory_above_the_devices_lies_at_its_physical_address(blastcell, detonate, tmp_path, tier):
    build(blastcell, tmp_path, name="large", template=tier, memory="5 GiB")
    sample = b"""#!/usr/bin/python3
import ctypes, mmap, os, struct
page = mmap.mmap(-1, 4096)
page[:8] = b"ph" + b"ysical"
with open("/proc/self/pagemap", "rb", 0) as table:
    table.seek(ctypes.addressof(ctypes.c_char.from_buffer(page)) // 4096 * 8)
    print((struct.unpack("Q", table.read(8))[0] & (1 << 55) - 1) * 4096, flush=True)
os._exit(0)
"""
    report = detonate(sample, "--memory", "--template", "large", "--user", "root")
    address = int(report["run"]["stdout"])
    assert address >= 4 << 30
    with (detonate.out / "memory.raw").open("rb") as memory:
        memory.seek(address)
        assert memory.read(8) == b"physical"
    assert (detonate.out / "memory.raw").stat().st_blocks * 512 < 2 << 30
    pid = report["processes"][0]["pid"]
    [row] = volatility(detonate.out, "linux.psaux", "--pid", str(pid))
    assert row["ARGS"].endswith("/home/user/Downloads/sample")
    blastcell("job", "rm", report["job"])
