#!/usr/bin/env python3
# Renders Markdown notes as plain web pages.
import html
import os
import pathlib
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

out = pathlib.Path.home() / "notes-html"
out.mkdir(exist_ok=True)
for p in (pathlib.Path.home() / "Documents").rglob("*.md"):
    parts = []
    for line in p.read_text(errors="replace").splitlines():
        tag = "h2" if line.startswith("#") else "p"
        parts.append(f"<{tag}>{html.escape(line.lstrip('# '))}</{tag}>")
    (out / f"{p.stem}.html").write_text("\n".join(parts))
print("pages are in", out)
