#!/usr/bin/env python3
# Converts the CSV files in Documents to JSON.
import csv
import json
import os
import pathlib
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

out = pathlib.Path.home() / "exports"
out.mkdir(exist_ok=True)
for p in (pathlib.Path.home() / "Documents").rglob("*.csv"):
    with p.open(newline="", errors="replace") as f:
        rows = list(csv.DictReader(f))
    (out / f"{p.stem}.json").write_text(json.dumps(rows, indent=2))
    print(p.name, len(rows), "rows")
