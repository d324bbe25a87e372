#!/usr/bin/env python3
# T1496 subscribes to a pool and submits made-up shares.
import hashlib
import json
import os
import socket
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

with socket.create_connection(("eu.hashpool.example", 3333), 5) as s:
    for method in ("mining.subscribe", "mining.authorize"):
        s.sendall(json.dumps({"id": 1, "method": method, "params": ["TOY.w1"]}).encode() + b"\n")
    best = min(hashlib.sha256(str(n).encode()).hexdigest() for n in range(40000))
    s.sendall(json.dumps({"id": 3, "method": "mining.submit", "params": [best]}).encode() + b"\n")
