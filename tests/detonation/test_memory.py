import json
import subprocess

from tests.support.detonation import TOOLS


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
    assert (listed[pid]["COMM"], listed[pid]["UID"], listed[pid]["PPID"]) == ("specimen", 1000, 1)
    assert listed[pid]["CREATION TIME"][:4] == report["created_at"][:4]
    [row] = volatility(detonate.out, "linux.psaux", "--pid", str(pid))
    assert row["ARGS"].endswith("/home/user/Downloads/specimen --its-flag")
