#!/usr/bin/env python3
# Keeps a SQLite catalogue of Documents.
import os
import pathlib
import sqlite3
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

home = pathlib.Path.home()
db = sqlite3.connect(home / "catalogue.db")
db.execute("create table if not exists files (path text primary key, size integer)")
rows = [(str(p), p.stat().st_size) for p in (home / "Documents").rglob("*") if p.is_file()]
db.executemany("insert or replace into files values (?, ?)", rows)
db.commit()
print(db.execute("select count(*), sum(size) from files").fetchone())
db.close()
