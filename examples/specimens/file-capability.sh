#!/bin/bash
# Fires the signature file-capability. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
cp /usr/bin/true /tmp/copy
python3 -c 'import os, struct
os.setxattr("/tmp/copy", "security.capability", struct.pack("<5I", 0x2000001, 1 << 7, 0, 0, 0))'
