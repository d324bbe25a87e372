#!/usr/bin/env python3
# Checks that the application back ends accept connections.
import os
import socket
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

for host, port in (("db.company.example", 5432), ("cache.company.example", 6379)):
    try:
        socket.create_connection((host, port), 3).close()
        print(host, "is up")
    except OSError as error:
        print(host, "is down:", error)
