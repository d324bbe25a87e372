#!/usr/bin/env python3
# Lists files with the same content.
import collections
import hashlib
import os
import pathlib
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

groups = collections.defaultdict(list)
for folder in ("Documents", "Downloads"):
    for p in (pathlib.Path.home() / folder).rglob("*"):
        if p.is_file():
            groups[hashlib.sha256(p.read_bytes()).digest()].append(str(p))
same = [g for g in groups.values() if len(g) > 1]
print(len(same), "sets of duplicates")
for group in same:
    print(" = ".join(group))
