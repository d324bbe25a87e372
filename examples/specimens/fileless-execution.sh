#!/bin/bash
# Fires the signature fileless-execution. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
python3 -c '
import os
file = os.memfd_create("payload")
os.write(file, open("/usr/bin/true", "rb").read())
os.execv(f"/proc/self/fd/{file}", ["kworker"])'
