#!/usr/bin/env python3
# T1548: gives a hidden copy of an inert program the set-uid capability. Runs as root.
import os
import shutil
import struct
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
target = Path("/usr/share/.locale-gen")
shutil.copy("/usr/bin/id", target)
os.setxattr(target, "security.capability", struct.pack("<5I", 0x02000001, 1 << 7, 0, 0, 0))
os.utime(target, (1600000000, 1600000000))
