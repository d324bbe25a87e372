#!/usr/bin/env python3
# Fetches the public forecast for three cities.
import json
import os
import sys
import time
import urllib.request

if not os.path.isdir("/usr/lib/startup"):
    sys.exit(2)

for city in ("oslo", "lisbon", "vienna"):
    with urllib.request.urlopen(
        f"https://weather.example/api/forecast?city={city}", timeout=10
    ) as r:
        print(city, json.load(r)["status"])
    time.sleep(1)
