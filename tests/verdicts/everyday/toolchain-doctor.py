#!/usr/bin/env python3
# Reports the versions of the tools a project needs.
import os
import shutil
import subprocess
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

for tool in ("bash", "curl", "jq", "tar", "git", "make"):
    path = shutil.which(tool)
    if path is None:
        print(tool, "is not installed (optional)")
        continue
    done = subprocess.run([path, "--version"], capture_output=True, text=True, check=False)
    print(done.stdout.partition("\n")[0])
