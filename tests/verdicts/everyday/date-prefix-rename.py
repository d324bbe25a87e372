#!/usr/bin/env python3
# Puts the modification date in front of text file names.
import os
import pathlib
import sys
import time

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

for p in sorted((pathlib.Path.home() / "Documents").rglob("*.txt")):
    day = time.strftime("%Y-%m-%d", time.localtime(p.stat().st_mtime))
    target = p.with_name(f"{day}-{p.name}")
    if not p.name.startswith(day) and not target.exists():
        p.rename(target)
        print(p.name, "->", target.name)
