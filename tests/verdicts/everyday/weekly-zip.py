#!/usr/bin/env python3
# Zips the spreadsheets into a local weekly archive.
import os
import pathlib
import sys
import time
import zipfile

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

docs = pathlib.Path.home() / "Documents"
target = pathlib.Path.home() / time.strftime("sheets-%G-w%V.zip")
with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as z:
    for p in docs.rglob("*.csv"):
        z.write(p, p.relative_to(docs))
    print(len(z.namelist()), "files in", target)
